//! Screenshots as pixels: masking them, and comparing two.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use png::{BitDepth, ColorType, Transformations};
use tracepin_format::report::Difference;
use tracepin_format::scenes::Settings;
use tracepin_format::text::count;

use super::tolerance::{Hits, hit};

type Pixel = [u8; 3];

const MASKED: Pixel = [0xff, 0x00, 0xff];
const DIFFERS: Pixel = [0xff, 0x00, 0x00];
/// Twice the pixels of an 8K screen.
const MOST_PIXELS: usize = 1 << 26;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pixels: Vec<Pixel>,
}

/// How two pictures of one size differ.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contrast {
    /// The places of the pixels that differ by more than the tolerance, row by row.
    pub differing: Vec<[usize; 2]>,
    /// How many differ by less.
    pub tolerated: u64,
}

impl Picture {
    /// Reads a PNG of any colour type, as an optimiser may have left it.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        ensure!(width.saturating_mul(height) <= MOST_PIXELS, "it has {width}x{height} pixels, which is too many");
        let mut buffer = vec![0; reader.output_buffer_size().context("it is too large")?];
        let samples = reader.next_frame(&mut buffer)?.color_type.samples();
        let pixels = match samples {
            3 => buffer.as_chunks().0.to_vec(),
            4 => buffer.chunks_exact(samples).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect(),
            _ => buffer.chunks_exact(samples).map(|gray| [gray[0]; 3]).collect(),
        };
        Ok(Self { width, height, pixels })
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(ColorType::Rgb);
        encoder.set_depth(BitDepth::Eight);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }

    /// Paints over each pixel that a box touches, and tells whether it touches any.
    pub fn mask(&mut self, [left, top, width, height]: [f64; 4]) -> bool {
        let span = |start: f64, length: f64, limit: usize| {
            (start.floor() as usize).min(limit)..((start + length).ceil() as usize).min(limit)
        };
        let (columns, rows) = (span(left, width, self.width), span(top, height, self.height));
        let touches = width > 0.0 && height > 0.0 && !columns.is_empty() && !rows.is_empty();
        if touches {
            rows.for_each(|row| self.pixels[row * self.width..][columns.clone()].fill(MASKED));
        }
        touches
    }

    pub fn is_all_masked(&self) -> bool {
        self.pixels.iter().all(|pixel| *pixel == MASKED)
    }

    pub fn color_at(&self, [x, y]: [usize; 2]) -> String {
        let [red, green, blue] = self.pixels[y * self.width + x];
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// Both have the same size.
    pub fn contrast(&self, other: &Self, tolerance: u8) -> Contrast {
        let mut contrast = Contrast::default();
        let rows = self.pixels.chunks(self.width).zip(other.pixels.chunks(self.width)).enumerate();
        for (y, (ours, theirs)) in rows.filter(|(_, (ours, theirs))| ours.as_flattened() != theirs.as_flattened()) {
            for (x, (a, b)) in ours.iter().zip(theirs).enumerate().filter(|(_, (a, b))| a != b) {
                if (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance) {
                    contrast.differing.push([x, y]);
                } else {
                    contrast.tolerated += 1;
                }
            }
        }
        contrast
    }

    /// How another picture differs by more than the settings allow, and this one with those pixels marked.
    pub fn difference(
        &self,
        replayed: &Self,
        settings: &Settings,
        hits: &mut Hits,
    ) -> Option<(Difference, Option<Self>)> {
        if (self.width, self.height) != (replayed.width, replayed.height) {
            let [recorded, replayed] = [self, replayed].map(|picture| format!("{}x{}", picture.width, picture.height));
            return Some((Difference { r#where: "the size of the screenshot".into(), recorded, replayed }, None));
        }
        let Contrast { differing: places, tolerated } = self.contrast(replayed, settings.color_tolerance);
        hit(hits, "color_tolerance", tolerated);
        if places.len() as u64 <= settings.pixel_tolerance {
            hit(hits, "pixel_tolerance", places.len() as u64);
            return None;
        }
        let extent = |axis: usize| {
            let along = || places.iter().map(|place| place[axis]);
            let first = along().min().unwrap_or_default();
            (first, along().max().unwrap_or_default() + 1 - first)
        };
        let (left, width) = extent(0);
        let (top, height) = extent(1);
        // The middle one is seldom on an edge, where colours blend.
        let sample @ [x, y] = places[places.len() / 2];
        let pixels = count(places.len(), "pixel");
        let difference = Difference {
            r#where: format!("{pixels} in the region [{left}, {top}, {width}, {height}], such as {x},{y}"),
            recorded: self.color_at(sample),
            replayed: replayed.color_at(sample),
        };
        Some((difference, Some(self.marked(&places))))
    }

    /// The picture in pale grey, with these pixels in red.
    pub fn marked(&self, places: &[[usize; 2]]) -> Self {
        let pale = |[red, green, blue]: &Pixel| [192 + (red / 4 + green / 2 + blue / 4) / 4; 3];
        let mut pixels: Vec<_> = self.pixels.iter().map(pale).collect();
        places.iter().for_each(|[x, y]| pixels[y * self.width + x] = DIFFERS);
        Self { pixels, ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grey(level: u8) -> Picture {
        Picture { width: 4, height: 3, pixels: vec![[level; 3]; 12] }
    }

    #[test]
    fn the_tolerance_holds_for_each_channel() {
        let mut other = grey(100);
        (other.pixels[1], other.pixels[6]) = ([102, 98, 102], [100, 100, 103]);
        assert_eq!(grey(100).contrast(&other, 2), Contrast { differing: vec![[2, 1]], tolerated: 1 });
        assert_eq!(grey(255).marked(&[[2, 1]]).color_at([2, 1]), "#ff0000");
    }

    #[test]
    fn a_mask_covers_what_it_touches_inside_the_picture() {
        let mut masked = grey(0);
        assert!(masked.mask([-5.0, 1.5, 6.2, 0.2]));
        assert!(!masked.mask([9.0, 0.0, 2.0, 2.0]) && !masked.mask([2.5, 0.0, 0.0, 2.0]));
        assert_eq!(grey(0).contrast(&masked, 0).differing, [[0, 1], [1, 1]]);
    }

    #[test]
    fn any_colour_type_gives_the_same_pixels() {
        for (color, samples) in [(ColorType::Grayscale, 1), (ColorType::GrayscaleAlpha, 2), (ColorType::Rgba, 4)] {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, 4, 3);
            encoder.set_color(color);
            encoder.write_header().unwrap().write_image_data(&vec![255; 12 * samples]).unwrap();
            assert_eq!(Picture::decode(&bytes).unwrap(), grey(255));
        }
        assert_eq!(Picture::decode(&grey(7).encode().unwrap()).unwrap(), grey(7));
    }
}
