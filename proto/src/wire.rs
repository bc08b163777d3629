//! Conversions to and from the protocol's messages.

use std::sync::Arc;

use anyhow::{Context, Error, Result, bail};
use neatris_shared::cppn::{Cppn, CppnNeuron, Function};
use neatris_shared::generated::Generated;
use neatris_shared::kernels::Kernels;
use neatris_shared::substrate::{Connection, PaintingHabits, Sheet, Substrate};
use neatris_shared::windows::{Table, WindowNetwork, WindowShape};
use neatris_shared::{
    Activation, Arithmetic, Job, Layer, Movement, Network, Phenotype, PieceWeights, Player,
    Randomiser, Rules, Task,
};
use prost::bytes::Bytes;

use crate as proto;

pub fn encode_task(task: &Task) -> Bytes {
    // Growing from nothing would cost more than all the writing. This holds a few games.
    let mut bytes = Vec::with_capacity(128);
    postcard::to_extend(task, &mut bytes).expect("a task is plain data");
    bytes.into()
}

pub fn decode_task(bytes: &[u8]) -> Result<Task> {
    postcard::from_bytes(bytes).context("the task cannot be read")
}

impl proto::Job {
    pub fn new(id: u64, job: &Job) -> Self {
        let phenotype = match &job.player.phenotype {
            Phenotype::Listed(network) => proto::job::Phenotype::Listed(network.into()),
            Phenotype::Generated(generated) => {
                proto::job::Phenotype::Generated(generated.clone().into())
            }
            Phenotype::Kernels(kernels) => proto::job::Phenotype::Kernels((&**kernels).into()),
            Phenotype::Windows(network) => proto::job::Phenotype::Windows(network.into()),
        };
        Self { phenotype: Some(phenotype), ..Self::without_phenotype(id, job) }
    }

    pub(crate) fn without_phenotype(id: u64, job: &Job) -> Self {
        let arithmetic = match job.player.arithmetic {
            Arithmetic::Plain => proto::Arithmetic::Plain,
            Arithmetic::Paper => proto::Arithmetic::Paper,
        };
        Self {
            id,
            rules: Some(job.rules.into()),
            task: encode_task(&job.task),
            inputs: job.player.inputs.clone(),
            arithmetic: arithmetic.into(),
            phenotype: None,
            shelf: 0,
        }
    }
}

/// The job is well formed, but has yet to pass [`Job::check`].
impl TryFrom<proto::Job> for Job {
    type Error = Error;

    fn try_from(job: proto::Job) -> Result<Self> {
        let arithmetic = match job.arithmetic.try_into().context("unknown arithmetic")? {
            proto::Arithmetic::Plain => Arithmetic::Plain,
            proto::Arithmetic::Paper => Arithmetic::Paper,
        };
        let phenotype = match job.phenotype.context("the job has no network")? {
            proto::job::Phenotype::Listed(network) => Phenotype::Listed(network.try_into()?),
            proto::job::Phenotype::Generated(generated) => {
                Phenotype::Generated(generated.try_into()?)
            }
            proto::job::Phenotype::Kernels(kernels) => {
                Phenotype::Kernels(Box::new(kernels.try_into()?))
            }
            proto::job::Phenotype::Windows(network) => Phenotype::Windows(network.try_into()?),
        };
        Ok(Self {
            player: Arc::new(Player { inputs: job.inputs, arithmetic, phenotype }),
            rules: job.rules.context("the job has no rules")?.try_into()?,
            task: decode_task(&job.task)?,
        })
    }
}

impl From<Rules> for proto::Rules {
    fn from(rules: Rules) -> Self {
        let movement = match rules.movement {
            Movement::Full => proto::Movement::Full,
            Movement::Drop => proto::Movement::Drop,
        };
        let randomiser = match rules.randomiser {
            Randomiser::Independent => proto::Randomiser::Independent,
            Randomiser::Bag => proto::Randomiser::Bag,
        };
        Self {
            movement: movement.into(),
            height: rules.height,
            step_cap: rules.step_cap,
            ceiling: rules.ceiling,
            piece_weights: rules.piece_weights.0.into(),
            preview: rules.preview,
            randomiser: randomiser.into(),
            losing_moves: rules.losing_moves,
        }
    }
}

impl TryFrom<proto::Rules> for Rules {
    type Error = Error;

    fn try_from(rules: proto::Rules) -> Result<Self> {
        let movement = match rules.movement.try_into().context("unknown movement")? {
            proto::Movement::Full => Movement::Full,
            proto::Movement::Drop => Movement::Drop,
        };
        let randomiser = match rules.randomiser.try_into().context("unknown randomiser")? {
            proto::Randomiser::Independent => Randomiser::Independent,
            proto::Randomiser::Bag => Randomiser::Bag,
        };
        Ok(Self {
            movement,
            height: rules.height,
            step_cap: rules.step_cap,
            ceiling: rules.ceiling,
            piece_weights: PieceWeights(fixed("piece_weights", rules.piece_weights)?),
            preview: rules.preview,
            randomiser,
            losing_moves: rules.losing_moves,
        })
    }
}

/// Converts both ways between two structs with the same fields.
macro_rules! same_fields {
    ($ours:ident, $theirs:ident: $($field:ident),+) => {
        impl From<$ours> for proto::$theirs {
            fn from(value: $ours) -> Self {
                Self { $($field: value.$field),+ }
            }
        }

        impl From<proto::$theirs> for $ours {
            fn from(value: proto::$theirs) -> Self {
                Self { $($field: value.$field),+ }
            }
        }
    };
}

same_fields!(Sheet, Sheet: width, height);
same_fields!(Connection, Connection: from, to, window);
same_fields!(PaintingHabits, PaintingHabits: one_bias, y_from_top, leo_threshold);

fn each<A: Into<B>, B>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(Into::into).collect()
}

fn fixed<T, const N: usize>(name: &str, items: Vec<T>) -> Result<[T; N]> {
    items.try_into().ok().with_context(|| format!("`{name}` must have {N} values"))
}

fn pack<T: Copy>(values: &[T], to_bytes: impl Fn(T) -> [u8; 4]) -> Vec<u8> {
    values.iter().map(|&value| to_bytes(value)).collect::<Vec<_>>().into_flattened()
}

fn unpack<T>(bytes: &[u8], from_bytes: impl Fn([u8; 4]) -> T) -> Result<Vec<T>> {
    let (values, []) = bytes.as_chunks() else { bail!("a layer's array is cut short") };
    Ok(values.iter().map(|&value| from_bytes(value)).collect())
}

/// In the order of the protocol's numbers.
const ACTIVATIONS: [Activation; 3] = [Activation::Tanh, Activation::Relu, Activation::Sigmoid];

impl From<&Network> for proto::Network {
    fn from(network: &Network) -> Self {
        let size = |layer: &Layer| 4 + layer.sources.len() + layer.weights.len() + layer.neurons();
        let mut words = Vec::with_capacity(network.layers.iter().map(size).sum());
        for Layer { sources, weights, biases, activation } in &network.layers {
            let heading = [*activation as usize, sources.len(), weights.len(), biases.len()];
            words.extend(heading.map(|number| (number as u32).to_le_bytes()));
            words.extend(sources.iter().map(|source| source.to_le_bytes()));
            words.extend(weights.iter().map(|weight| weight.to_le_bytes()));
            words.extend(biases.iter().map(|bias| bias.to_le_bytes()));
        }
        Self { inputs: network.inputs, layers: words.into_flattened().into() }
    }
}

impl TryFrom<proto::Network> for Network {
    type Error = Error;

    fn try_from(network: proto::Network) -> Result<Self> {
        const CUT_SHORT: &str = "a layer is cut short";
        let (mut words, []) = network.layers.as_chunks() else { bail!(CUT_SHORT) };
        let mut layers = Vec::new();
        while !words.is_empty() {
            let (heading, rest) = words.split_first_chunk().context(CUT_SHORT)?;
            let [activation, sources, weights, biases] =
                heading.map(|word| u32::from_le_bytes(word) as usize);
            words = rest;
            let mut take = |count| {
                words.split_off(..count).context(CUT_SHORT).map(|words| words.iter().copied())
            };
            layers.push(Layer {
                sources: take(sources)?.map(u32::from_le_bytes).collect(),
                weights: take(weights)?.map(f32::from_le_bytes).collect(),
                biases: take(biases)?.map(f32::from_le_bytes).collect(),
                activation: *ACTIVATIONS
                    .get(activation)
                    .context("a layer's activation is unknown")?,
            });
        }
        Ok(Self { inputs: network.inputs, layers })
    }
}

impl From<Generated> for proto::Generated {
    fn from(Generated { cppn, substrate }: Generated) -> Self {
        let neuron = |CppnNeuron { function, sources, weights }| proto::CppnNeuron {
            function: function as i32,
            sources,
            weights,
        };
        Self {
            neurons: cppn.neurons.into_iter().map(neuron).collect(),
            outputs: cppn.outputs,
            sheets: each(substrate.sheets),
            input_sheets: substrate.input_sheets,
            connections: each(substrate.connections),
            threshold: substrate.threshold,
            leo: substrate.leo,
            habits: Some(substrate.habits.into()),
        }
    }
}

impl TryFrom<proto::Generated> for Generated {
    type Error = Error;

    fn try_from(generated: proto::Generated) -> Result<Self> {
        let neuron = |proto::CppnNeuron { function, sources, weights }| {
            let function =
                *Function::ALL.get(function as usize).context("unknown CPPN function")?;
            Ok(CppnNeuron { function, sources, weights })
        };
        let neurons = generated.neurons.into_iter().map(neuron).collect::<Result<_>>()?;
        Ok(Self {
            cppn: Cppn { neurons, outputs: generated.outputs },
            substrate: Substrate {
                sheets: each(generated.sheets),
                input_sheets: generated.input_sheets,
                connections: each(generated.connections),
                threshold: generated.threshold,
                leo: generated.leo,
                habits: generated.habits.unwrap_or_default().into(),
            },
        })
    }
}

impl From<&Kernels> for proto::Kernels {
    fn from(Kernels { tables, columns, blocks, holes }: &Kernels) -> Self {
        Self {
            tables: tables.iter().map(|table| pack(table, f32::to_le_bytes).into()).collect(),
            columns: columns.into(),
            blocks: blocks.into(),
            holes: holes.into(),
        }
    }
}

impl TryFrom<proto::Kernels> for Kernels {
    type Error = Error;

    fn try_from(proto::Kernels { tables, columns, blocks, holes }: proto::Kernels) -> Result<Self> {
        Ok(Self {
            tables: tables
                .iter()
                .map(|table| unpack(table, f32::from_le_bytes))
                .collect::<Result<_>>()?,
            columns: fixed("columns", columns)?,
            blocks: fixed("blocks", blocks)?,
            holes: fixed("holes", holes)?,
        })
    }
}

impl From<&WindowNetwork> for proto::WindowNetwork {
    fn from(WindowNetwork { shape, head, table }: &WindowNetwork) -> Self {
        Self {
            height: shape.height as u32,
            sums: shape.sums as u32,
            neurons: shape.neurons as u32,
            head: pack(head, f32::to_le_bytes).into(),
            table: table.to_bytes().into(),
        }
    }
}

impl TryFrom<proto::WindowNetwork> for WindowNetwork {
    type Error = Error;

    fn try_from(network: proto::WindowNetwork) -> Result<Self> {
        let [height, sums, neurons] =
            [network.height, network.sums, network.neurons].map(|size| size as usize);
        Ok(Self {
            shape: WindowShape { height, sums, neurons },
            head: unpack(&network.head, f32::from_le_bytes)?,
            table: Table::from_bytes(&network.table)?,
        })
    }
}
