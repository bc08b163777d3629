//! The champion that a condition starts from. The folder keeps a copy, so that a resume needs no
//! other file and cannot be given another champion.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::evolution::{Encoding, Individual};
use crate::players;
use crate::storage::{Champion, StudyFolder};
use crate::study::{Condition, Study};

pub struct Start {
    pub(super) individual: Individual,
    champion: Champion,
    copy: PathBuf,
}

impl Start {
    /// One for each condition that has a `start_from`.
    pub fn of_each(study: &Study, folder: &StudyFolder) -> Result<Vec<Option<Self>>> {
        let start = |condition: &Condition| {
            let start =
                (!condition.settings.start_from.is_empty()).then(|| Self::open(condition, folder));
            start
                .transpose()
                .with_context(|| format!("[conditions.{}]: `start_from`", condition.name))
        };
        study.conditions.iter().map(start).collect()
    }

    fn open(condition: &Condition, folder: &StudyFolder) -> Result<Self> {
        let (named, copy) = (&condition.settings.start_from, folder.start_file(condition));
        let champion =
            if copy.exists() { Champion::read(&copy) } else { players::open(named.as_ref()) }?;
        let individual = champion
            .individual(&Encoding::new(&condition.settings)?)
            .with_context(|| named.clone())?;
        Ok(Self { individual, champion, copy })
    }

    pub(super) fn keep(&self) -> Result<()> {
        if self.copy.exists() { Ok(()) } else { self.champion.write(&self.copy) }
    }
}
