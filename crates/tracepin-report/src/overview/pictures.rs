//! The page's pictures, each once and as small as it can be shown.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jpeg_encoder::{ColorType, Encoder};
use rayon::prelude::*;

const QUALITY: u8 = 70;
/// A PNG of a plain page is this small already, and sharper than a JPEG.
const SMALL_BYTES: usize = 40_000;

#[derive(Default)]
pub struct Pictures(Vec<Vec<u8>>);

impl Pictures {
    /// Returns the number of this PNG.
    pub fn add(&mut self, png: Vec<u8>) -> usize {
        self.0.iter().position(|known| *known == png).unwrap_or_else(|| {
            self.0.push(png);
            self.0.len() - 1
        })
    }

    pub fn data_urls(&self) -> Vec<String> {
        let url = |png: &Vec<u8>| match (png.len() > SMALL_BYTES).then(|| jpeg_of(png)).flatten() {
            Some(jpeg) if jpeg.len() < png.len() => format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)),
            _ => format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)),
        };
        self.0.par_iter().map(url).collect()
    }
}

fn jpeg_of(png: &[u8]) -> Option<Vec<u8>> {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = (reader.info().width.try_into().ok()?, reader.info().height.try_into().ok()?);
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let colors = match reader.next_frame(&mut pixels).ok()?.color_type {
        png::ColorType::Rgb => ColorType::Rgb,
        png::ColorType::Rgba => ColorType::Rgba,
        _ => return None,
    };
    let mut jpeg = Vec::new();
    Encoder::new(&mut jpeg, QUALITY).encode(&pixels, width, height, colors).ok()?;
    Some(jpeg)
}
