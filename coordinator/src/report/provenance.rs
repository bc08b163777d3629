//! The part of the page that says how to repeat the study.

use maud::{Html, html};

use crate::results::Cohort;
use crate::study::{Condition, Study};

pub(super) fn render(cohorts: &[Cohort]) -> Html {
    html! {
        p { "A build with the same signatures gives the same results, byte for byte, on any machine." }
        dl {
            @for cohort in cohorts {
                dt { (cohort.label) }
                dd {
                    "signature " code { (cohort.signature) }
                    @for version in &cohort.versions { ", neatris " (version) }
                }
            }
        }
        @for study in studies(cohorts) {
            p { "Save this as " code { "study.toml" } ", then " code { "neatris run study.toml --out DIR" } ":" }
            pre { (study.to_toml()) }
        }
    }
}

/// A study file has one seed, and uses a name once.
fn studies(cohorts: &[Cohort]) -> Vec<Study> {
    let mut studies: Vec<Study> = Vec::new();
    for cohort in cohorts {
        for (&seed, settings) in &cohort.plans {
            let condition = Condition { name: cohort.name.clone(), settings: settings.clone() };
            let has_room = |study: &&mut Study| {
                study.seed == seed
                    && !study.conditions.iter().any(|c| c.name.eq_ignore_ascii_case(&cohort.name))
            };
            match studies.iter_mut().find(has_room) {
                Some(study) => study.conditions.push(condition),
                None => {
                    studies.push(Study {
                        seed,
                        common: settings.clone(),
                        conditions: vec![condition],
                        warnings: Vec::new(),
                    });
                }
            }
        }
    }
    studies
}
