//! A game as a web page that needs nothing else.

use anyhow::Result;

use super::Recording;

/// The `<neatris-replay>` element, which the dashboard uses too.
pub const SCRIPT: &str = include_str!("replay.js");

pub fn html(recording: &Recording) -> Result<String> {
    // Escaped, no title can close the element that it is in.
    let json = serde_json::to_string(recording)?.replace('<', "\\u003c");
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>neatris replay</title>
<body style="font: 15px system-ui, sans-serif; display: grid; justify-content: center; margin: 2em">
<neatris-replay></neatris-replay>
<script id="recording" type="application/json">{json}</script>
<script>
{SCRIPT}
document.querySelector("neatris-replay").play(JSON.parse(document.getElementById("recording").textContent));
</script>
</html>
"#
    ))
}
