//! The part of the page that says how to repeat the study.

use maud::{Markup, html};

use crate::results::Sample;
use crate::study::{Condition, Study};

pub(super) fn render(samples: &[Sample]) -> Markup {
    html! {
        p { "A build with the same signatures gives the same results, byte for byte, on any machine." }
        dl {
            @for sample in samples {
                dt { (sample.label) }
                dd {
                    "signature " code { (sample.signature) }
                    @for version in &sample.versions { ", neatris " (version) }
                }
            }
        }
        @for study in studies(samples) {
            p { "Save this as " code { "study.toml" } ", then " code { "neatris run study.toml --out DIR" } ":" }
            pre { (study.to_toml()) }
        }
    }
}

/// A study file has one seed, and uses a name once.
fn studies(samples: &[Sample]) -> Vec<Study> {
    let mut studies: Vec<Study> = Vec::new();
    for sample in samples {
        for (&seed, settings) in &sample.plans {
            let condition = Condition { name: sample.name.clone(), settings: settings.clone() };
            let has_room = |study: &&mut Study| {
                study.seed == seed
                    && !study.conditions.iter().any(|c| c.name.eq_ignore_ascii_case(&sample.name))
            };
            match studies.iter_mut().find(has_room) {
                Some(study) => study.conditions.push(condition),
                None => {
                    studies.push(Study {
                        seed,
                        common: settings.clone(),
                        conditions: vec![condition],
                    });
                }
            }
        }
    }
    studies
}
