//! A network as an ONNX model, from `inputs` of shape [afterstates, n] to `rating` of [afterstates, 1].

mod schema;

use neatris_shared::kernels::{BLOCK, Kernels, ROWS, STRIPS, WINDOWS, strips};
use neatris_shared::rules::WIDTH;
use neatris_shared::{Arithmetic, Expanded, Network, VERSION};
use prost::Message;

use crate::storage::Champion;
use schema::*;

const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;

pub fn model(champion: &Champion, network: &Expanded) -> Vec<u8> {
    let mut graph = Graph { name: "neatris".into(), ..Graph::default() };
    match network {
        Expanded::Network(network) => add_layers(&mut graph, network, champion.arithmetic),
        Expanded::Kernels(kernels) => add_kernels(&mut graph, kernels),
    }
    graph.node.last_mut().expect("a network has a layer").output = vec!["rating".into()];
    (graph.input, graph.output) =
        (vec![table("inputs", champion.network.inputs() as i64)], vec![table("rating", 1)]);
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

fn add_layers(graph: &mut Graph, network: &Network, arithmetic: Arithmetic) {
    let paper = arithmetic == Arithmetic::Paper;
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
        let limit = arithmetic.rating_limit();
        let [low, high] = [-limit, limit].map(|bound| graph.floats(&[], &[bound]));
        graph.apply("Clip", &[&nodes, &low, &high]);
    }
}

/// A window's cells are the digits of its number in balanced ternary, which is linear in the inputs.
fn add_kernels(graph: &mut Graph, kernels: &Kernels) {
    const CELLS: usize = WIDTH * ROWS;
    const PATTERNS: usize = 3usize.pow(9);
    let digit = |dx: usize, dy: usize| 3i32.pow((3 * dx + dy) as u32);
    let input = |x: usize, y: usize| (ROWS - 1 - y) * WIDTH + x;
    let offsets = || (0..3).flat_map(|dx| (0..3).map(move |dy| (dx, dy)));

    let mut entries = vec![0.0; kernels.tables.len() * PATTERNS];
    for window in 0..WINDOWS {
        let number: i32 = offsets()
            .map(|(dx, dy)| i32::from(STRIPS[strips(window)[dx]][dy]) * digit(dx, dy))
            .sum();
        for (entries, table) in entries.chunks_mut(PATTERNS).zip(&kernels.tables) {
            entries[(PATTERNS as i32 / 2 + number) as usize] = table[window];
        }
    }
    let (mut digits, mut starts, mut by_row) =
        (vec![0.0; 2 * CELLS * CELLS], vec![0.0; CELLS], vec![0.0; 2 * CELLS]);
    for (x, y) in (0..WIDTH).flat_map(|x| (0..ROWS).map(move |y| (x, y))) {
        let centre = input(x, y);
        (by_row[centre], by_row[CELLS + centre]) = (kernels.blocks[y], -kernels.holes[y]);
        starts[centre] = (kernels.columns[x] as usize * PATTERNS + PATTERNS / 2) as f32;
        for (dx, dy) in offsets() {
            if !(1..=WIDTH).contains(&(x + dx)) || y + dy == 0 {
                starts[centre] += (i32::from(BLOCK) * digit(dx, dy)) as f32;
            } else if y + dy <= ROWS {
                for plane in [0, CELLS] {
                    digits[(plane + input(x + dx - 1, y + dy - 1)) * CELLS + centre] =
                        digit(dx, dy) as f32;
                }
            }
        }
    }

    let cells = CELLS as i64;
    let (digits, starts) =
        (graph.floats(&[2 * cells, cells], &digits), graph.floats(&[cells], &starts));
    let (entries, ones) =
        (graph.floats(&[entries.len() as i64], &entries), graph.floats(&[cells, 1], &[1.0; CELLS]));
    let by_row = graph.floats(&[2 * cells, 1], &by_row);
    let numbers = graph.apply("MatMul", &["inputs", &digits]);
    let numbers = graph.apply("Add", &[&numbers, &starts]);
    let numbers = graph.apply_with("Cast", &[&numbers], ("to", INT64.into()));
    let values = graph.apply("Gather", &[&entries, &numbers]);
    let (windows, rows) =
        (graph.apply("MatMul", &[&values, &ones]), graph.apply("MatMul", &["inputs", &by_row]));
    graph.apply("Add", &[&windows, &rows]);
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
        self.apply_with(operator, inputs, ("axis", 1))
    }

    fn apply_with(&mut self, operator: &str, inputs: &[&str], (key, value): (&str, i64)) -> String {
        let name = self.apply(operator, inputs);
        let node = self.node.last_mut().expect("it was just added");
        node.attribute.push(Attribute { name: key.into(), i: value, r#type: INT_ATTRIBUTE });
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
