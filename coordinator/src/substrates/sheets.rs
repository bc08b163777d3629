//! What all substrates that are made of sheets of neurons share.

use anyhow::{Context, Result, bail, ensure};
use fearless_simd::Level;
use neatris_shared::cppn::Cppn;
use neatris_shared::generated::Generated;
use neatris_shared::substrate::{Connection, PaintingHabits, Sheet, Substrate};
use neatris_shared::{Expanded, Layer, Network, Phenotype};

use super::template::{Demands, NamedSubstrate, Role, Template};
use crate::habits::Habit;
use crate::options::allowed::Whole;
use crate::options::{Options, choices, keys};

const USUAL_THRESHOLD: f64 = 0.2;

keys! {
    /// Levels of hidden sheets in the substrate.
    hidden_depth: u32 = 1, Whole(0..=8);
    /// Hidden sheets in each level.
    hidden_width: u32 = 1, Whole(1..=8);
    /// What decides whether a painted link exists: "threshold" or "leo".
    expression: Expression = Expression::Threshold, Expression::all();
    /// A CPPN output no larger than this gives no link.
    link_threshold: f64 = USUAL_THRESHOLD, 0.0..=1.0;
}

choices! {
    Expression {
        Threshold,
        Leo,
    }
}

#[derive(Debug)]
pub struct Sheets {
    named: NamedSubstrate,
    /// Its network, with every weight zero.
    blank: Network,
    level: Level,
}

impl Sheets {
    /// `keys` are those that gave the shape, to blame if it is too large.
    pub fn new(
        mut named: NamedSubstrate,
        keys: &'static str,
        options: &Options,
        demands: Demands,
    ) -> Result<Self> {
        let substrate = &mut named.substrate;
        substrate.leo = demands.is_painted && expression(options) == Expression::Leo;
        let has_rows = substrate.sheets.iter().any(|sheet| sheet.height > 1);
        substrate.habits = PaintingHabits {
            one_bias: demands.is_painted && Habit::ONE_BIAS.is_on(options),
            y_from_top: demands.is_painted && has_rows && Habit::Y_FROM_TOP.is_on(options),
            leo_threshold: substrate.leo && Habit::LEO_THRESHOLD.is_on(options),
        };
        let has_threshold = demands.is_painted && !substrate.leo || substrate.habits.leo_threshold;
        let threshold = if has_threshold { link_threshold(options) } else { USUAL_THRESHOLD };
        substrate.threshold = threshold as f32;
        substrate.check().context(keys)?;
        Ok(Self { blank: substrate.blank(), named, level: demands.level })
    }

    /// With levels of hidden sheets. `link` is given the input sheets, and the depth and width.
    pub fn in_levels(
        options: &Options,
        demands: Demands,
        link: impl FnOnce(&[Sheet], [u32; 2]) -> Result<Substrate>,
    ) -> Result<Self> {
        let depth = hidden_depth(options);
        let width = if depth > 0 { hidden_width(options) } else { 1 };
        let mut named = NamedSubstrate::of_inputs(demands.inputs);
        named.substrate = link(&named.substrate.sheets, [depth, width])?;
        for level in 1..=depth {
            named.names.extend((1..=width).map(|sheet| match [depth, width] {
                [1, 1] => "hidden".into(),
                [_, 1] => format!("hidden {level}"),
                _ => format!("hidden {level}.{sheet}"),
            }));
        }
        named.names.push("output".into());
        Self::new(named, "`hidden_depth` and `hidden_width`", options, demands)
    }

    fn generated(&self, cppn: Cppn) -> Generated {
        Generated { cppn, substrate: self.named.substrate.clone() }
    }

    /// The hidden neurons around it are all zero, and so change nothing.
    fn around_linear(&self, linear: &Layer) -> Result<Vec<f32>> {
        let mut network = self.blank.clone();
        let output = network.layers.last_mut().expect("a substrate has an output");
        for (source, weight) in linear.links_into(0) {
            let link = output.sources.iter().position(|&own| own as usize == source);
            let link =
                link.context("it is linear, so it needs a substrate whose inputs feed the output")?;
            output.weights[link] = weight;
        }
        output.biases.clone_from(&linear.biases);
        Ok(network.parameters())
    }
}

impl Template for Sheets {
    fn roles(&self) -> Vec<Role> {
        let outer = self.blank.layers.last().expect("a substrate has an output").weights.len();
        let inner = self.weights() - outer - 1;
        [vec![Role::Inner; inner], vec![Role::Outer; outer], vec![Role::Offset]].concat()
    }

    fn weights(&self) -> usize {
        self.named.substrate.weights() + self.blank.neurons()
    }

    fn hidden_neurons(&self) -> usize {
        self.blank.neurons() - 1
    }

    fn filled(&self, weights: &[f32]) -> Phenotype {
        Phenotype::Listed(self.blank.with_parameters(weights))
    }

    fn cppn_outputs(&self) -> Vec<String> {
        let named @ NamedSubstrate { substrate, .. } = &self.named;
        let link = |c: &Connection| format!("{} to {}", named.name(c.from), named.name(c.to));
        let links = substrate.connections.iter().map(link);
        let bias = |place: usize| match (substrate.habits.one_bias, place) {
            (false, _) => format!("{} bias", named.name(substrate.input_sheets + place as u32)),
            (true, 0) => "every bias".into(),
            (true, _) => "unused".into(),
        };
        let biases = (0..substrate.bias_outputs()).map(bias);
        let partners = links.clone().filter(|_| substrate.leo).map(|link| link + ", LEO");
        links.chain(biases).chain(partners).collect()
    }

    fn paint(&self, cppn: Cppn) -> Vec<f32> {
        self.generated(cppn).expand(self.level).parameters()
    }

    fn painted(&self, cppn: Cppn) -> Phenotype {
        Phenotype::compact(self.generated(cppn), self.level)
    }

    fn holding(&self, saved: &Expanded, _: Option<&[f32]>) -> Result<Vec<f32>> {
        const MISFIT: &str = "its network is not of this condition's substrate";
        let Expanded::Network(network) = saved else { bail!(MISFIT) };
        if let [linear] = &network.layers[..] {
            return self.around_linear(linear);
        }
        let weights = network.parameters();
        ensure!(
            weights.len() == self.weights() && self.blank.with_parameters(&weights) == **network,
            MISFIT
        );
        Ok(weights)
    }

    fn substrate(&self) -> Option<&NamedSubstrate> {
        Some(&self.named)
    }
}
