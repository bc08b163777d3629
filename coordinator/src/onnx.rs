//! A network as an ONNX model, from `inputs` of shape [afterstates, n] to `rating` of [afterstates, 1].

use neatris_shared::{Arithmetic, Network, VERSION};
use prost::Message;

use crate::storage::Champion;
use schema::*;

const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;

pub fn model(champion: &Champion, network: &Network) -> Vec<u8> {
    let mut graph = Graph { name: "neatris".into(), ..Graph::default() };
    let paper = champion.arithmetic == Arithmetic::Paper;
    let mut nodes = if paper { graph.apply("Tanh", &["inputs"]) } else { "inputs".into() };
    for (index, layer) in network.layers.iter().enumerate() {
        let sources: Vec<_> = layer.sources.iter().map(|&source| i64::from(source)).collect();
        let shape = [sources.len(), layer.neurons()].map(|size| size as i64);
        let biases = graph.floats(&[shape[1]], &layer.biases);
        let sources = graph.constant(Tensor {
            dims: vec![shape[0]],
            data_type: INT64,
            int64_data: sources,
            ..Tensor::default()
        });
        let (values, weights) = (
            graph.apply_on_columns("Gather", &[&nodes, &sources]),
            graph.floats(&shape, &layer.weights),
        );
        let products = graph.apply("MatMul", &[&values, &weights]);
        let sums = graph.apply("Add", &[&products, &biases]);
        nodes = if index + 1 < network.layers.len() {
            let neurons = graph.apply("Tanh", &[&sums]);
            graph.apply_on_columns("Concat", &[&nodes, &neurons])
        } else {
            sums
        };
    }
    if paper {
        let limit = champion.arithmetic.rating_limit();
        let [low, high] = [-limit, limit].map(|bound| graph.floats(&[], &[bound]));
        graph.apply("Clip", &[&nodes, &low, &high]);
    }
    graph.node.last_mut().expect("a network has a layer").output = vec!["rating".into()];
    (graph.input, graph.output) =
        (vec![table("inputs", network.inputs.into())], vec![table("rating", 1)]);
    let model = Model {
        ir_version: IR_VERSION,
        producer_name: "neatris".into(),
        producer_version: VERSION.into(),
        graph: Some(graph),
        opset_import: vec![Opset { version: OPSET }],
        metadata_props: vec![Entry { key: "inputs".into(), value: champion.inputs.clone() }],
    };
    model.encode_to_vec()
}

/// Floats, in one row per afterstate.
fn table(name: &str, columns: i64) -> ValueInfo {
    let dim = vec![
        Dimension { value: None, name: Some("afterstates".into()) },
        Dimension { value: Some(columns), name: None },
    ];
    let tensor_type = TensorType { elem_type: FLOAT, shape: Some(Shape { dim }) };
    ValueInfo { name: name.into(), r#type: Some(Type { tensor_type: Some(tensor_type) }) }
}

/// Each method returns the name of the value that it adds.
impl Graph {
    fn apply(&mut self, operator: &str, inputs: &[&str]) -> String {
        let name = format!("value{}", self.node.len());
        let input = inputs.iter().map(|&input| input.into()).collect();
        self.node.push(Node {
            input,
            output: vec![name.clone()],
            op_type: operator.into(),
            attribute: Vec::new(),
        });
        name
    }

    fn apply_on_columns(&mut self, operator: &str, inputs: &[&str]) -> String {
        let name = self.apply(operator, inputs);
        let node = self.node.last_mut().expect("it was just added");
        node.attribute.push(Attribute { name: "axis".into(), i: 1, r#type: INT_ATTRIBUTE });
        name
    }

    fn floats(&mut self, dims: &[i64], values: &[f32]) -> String {
        self.constant(Tensor {
            dims: dims.into(),
            data_type: FLOAT,
            float_data: values.into(),
            ..Tensor::default()
        })
    }

    fn constant(&mut self, tensor: Tensor) -> String {
        let name = format!("constant{}", self.initializer.len());
        self.initializer.push(Tensor { name: name.clone(), ..tensor });
        name
    }
}

/// The few fields of ONNX's messages that a feed-forward network needs.
mod schema {
    pub const FLOAT: i32 = 1;
    pub const INT64: i32 = 7;
    pub const INT_ATTRIBUTE: i32 = 2;

    macro_rules! messages {
        ($($name:ident { $($field:ident: $type:ty = ($($wire:tt)+),)+ })+) => {
            $(#[derive(prost::Message)]
            pub struct $name {
                $(#[prost($($wire)+)] pub $field: $type,)+
            })+
        };
    }

    messages! {
        Model {
            ir_version: i64 = (int64, tag = "1"),
            producer_name: String = (string, tag = "2"),
            producer_version: String = (string, tag = "3"),
            graph: Option<Graph> = (message, optional, tag = "7"),
            opset_import: Vec<Opset> = (message, repeated, tag = "8"),
            metadata_props: Vec<Entry> = (message, repeated, tag = "14"),
        }
        Opset {
            version: i64 = (int64, tag = "2"),
        }
        Entry {
            key: String = (string, tag = "1"),
            value: String = (string, tag = "2"),
        }
        Graph {
            node: Vec<Node> = (message, repeated, tag = "1"),
            name: String = (string, tag = "2"),
            initializer: Vec<Tensor> = (message, repeated, tag = "5"),
            input: Vec<ValueInfo> = (message, repeated, tag = "11"),
            output: Vec<ValueInfo> = (message, repeated, tag = "12"),
        }
        Node {
            input: Vec<String> = (string, repeated, tag = "1"),
            output: Vec<String> = (string, repeated, tag = "2"),
            op_type: String = (string, tag = "4"),
            attribute: Vec<Attribute> = (message, repeated, tag = "5"),
        }
        Attribute {
            name: String = (string, tag = "1"),
            i: i64 = (int64, tag = "3"),
            r#type: i32 = (int32, tag = "20"),
        }
        Tensor {
            dims: Vec<i64> = (int64, repeated, tag = "1"),
            data_type: i32 = (int32, tag = "2"),
            float_data: Vec<f32> = (float, repeated, tag = "4"),
            int64_data: Vec<i64> = (int64, repeated, tag = "7"),
            name: String = (string, tag = "8"),
        }
        ValueInfo {
            name: String = (string, tag = "1"),
            r#type: Option<Type> = (message, optional, tag = "2"),
        }
        Type {
            tensor_type: Option<TensorType> = (message, optional, tag = "1"),
        }
        TensorType {
            elem_type: i32 = (int32, tag = "1"),
            shape: Option<Shape> = (message, optional, tag = "2"),
        }
        Shape {
            dim: Vec<Dimension> = (message, repeated, tag = "1"),
        }
        Dimension {
            value: Option<i64> = (int64, optional, tag = "1"),
            name: Option<String> = (string, optional, tag = "2"),
        }
    }
}
