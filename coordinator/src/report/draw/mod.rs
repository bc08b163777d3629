//! Draws numbers on a [`Scene`], which comes out as SVG or PDF. Nothing here reads a file.

mod axes;
pub mod curves;
mod font;
pub mod graph;
pub mod heat_maps;
pub mod intervals;
mod pdf;
pub mod scatter;
mod scene;
mod style;
mod svg;

pub use scene::Scene;
pub use style::{STYLES, Style};
