//! The histograms as a picture: SVG, or PNG if the file's name ends so.

use std::fmt::Write;
use std::path::Path;

use font8x8::legacy::BASIC_LEGACY;

use crate::common::Outcome;
use crate::summary::{BINS, Summary};

const BAR: usize = 3;
const TALLEST: usize = 150;
const PANEL: [usize; 2] = [BINS * BAR + 90, TALLEST + 70];
const SIZE: [usize; 2] = [3 * PANEL[0], 3 * PANEL[1]];
const LETTER: usize = 8;
const INK: [u8; 3] = [0x22, 0x22, 0x22];
const BLUE: [u8; 3] = [0x2b, 0x6c, 0xb0];

/// Places are from the top left.
enum Mark {
    Box([usize; 2], [usize; 2], [u8; 3]),
    Text([usize; 2], String),
}

pub fn save(summaries: &[Summary], path: &Path) -> Outcome {
    let marks: Vec<_> = summaries.iter().enumerate().flat_map(panel).collect();
    let is_png = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("png"));
    let file = if is_png { png(&marks)? } else { svg(&marks)? };
    Ok(std::fs::write(path, file).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn panel((place, summary): (usize, &Summary)) -> Vec<Mark> {
    let (left, top) = (place % 3 * PANEL[0] + 70, place / 3 * PANEL[1] + 36);
    let (right, bottom) = (left + BINS * BAR, top + TALLEST);
    let most = summary.histogram.iter().fold(1, |most, &count| most.max(count as usize));
    let ending_at = |[x, y]: [usize; 2], text: String| {
        Mark::Text([x.saturating_sub(LETTER * text.len()), y], text)
    };
    let unit = if summary.end > 1.0 { " GeV" } else { "" };
    let bars = summary.histogram.iter().enumerate().map(|(bin, &count)| {
        let height = (count as usize * TALLEST).div_ceil(most);
        Mark::Box([left + bin * BAR, bottom - height], [BAR, height], BLUE)
    });
    let frame = [
        Mark::Text([left, top - 20], format!("{}: {} values", summary.name, summary.count)),
        Mark::Box([left - 1, top], [1, TALLEST], INK),
        Mark::Box([left - 1, bottom], [right - left + 1, 1], INK),
        ending_at([left - 4, top], most.to_string()),
        Mark::Text([left - 4, bottom + 6], "0".into()),
        ending_at([right, bottom + 6], format!("{}{unit}", summary.end)),
    ];
    bars.chain(frame).collect()
}

fn svg(marks: &[Mark]) -> Outcome<Vec<u8>> {
    let [width, height] = SIZE;
    let mut text = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         font-family='monospace' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n"
    );
    for mark in marks {
        match mark {
            Mark::Box([x, y], [width, height], [r, g, b]) => writeln!(
                text,
                "<rect x='{x}' y='{y}' width='{width}' height='{height}' fill='rgb({r},{g},{b})'/>"
            ),
            Mark::Text([x, y], label) => {
                writeln!(text, "<text x='{x}' y='{}'>{label}</text>", y + LETTER)
            }
        }?;
    }
    Ok((text + "</svg>\n").into())
}

fn png(marks: &[Mark]) -> Outcome<Vec<u8>> {
    let mut pixels = vec![[0xff; 3]; SIZE[0] * SIZE[1]];
    for mark in marks {
        let (&[left, top], [width, height]) = match mark {
            Mark::Box(corner, size, _) => (corner, *size),
            Mark::Text(corner, label) => (corner, [LETTER * label.len(), LETTER]),
        };
        for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
            let is_inked = |label: &str| {
                BASIC_LEGACY[usize::from(label.as_bytes()[x / LETTER])][y] >> (x % LETTER) & 1 == 1
            };
            pixels[(top + y) * SIZE[0] + left + x] = match mark {
                Mark::Box(.., colour) => *colour,
                Mark::Text(_, label) if is_inked(label) => INK,
                Mark::Text(..) => continue,
            };
        }
    }
    let mut file = Vec::new();
    let mut image = png::Encoder::new(&mut file, SIZE[0] as u32, SIZE[1] as u32);
    image.set_color(png::ColorType::Rgb);
    image.write_header()?.write_image_data(pixels.as_flattened())?;
    Ok(file)
}
