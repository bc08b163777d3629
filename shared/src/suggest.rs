//! Help for misspelt names.

/// "did you mean `x`?" if one of the choices is close, or else the list of them.
pub fn nearest<'a>(wrong: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.into_iter().collect();
    let likeness = |choice: &str| strsim::jaro_winkler(&wrong.to_lowercase(), choice);
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(best) if likeness(best) > 0.75 => format!("did you mean `{best}`?"),
        _ => format!("the choices are {}", choices.join(", ")),
    }
}
