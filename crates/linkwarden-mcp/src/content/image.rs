//! A saved image, in a size that models accept and can read.

use std::ops::Range;

use image::{ImageError, ImageFormat, codecs::jpeg::JpegEncoder};
use serde::{Deserialize, Serialize};

/// Model providers refuse larger images, or shrink them until their text is lost.
const MAX_SIDE: u32 = 2_000;
/// Five megabytes once in base64, which is the common limit.
const MAX_BYTES: usize = 3_700_000;
const JPEG_QUALITY: u8 = 80;

/// Why a file gives no picture.
#[derive(Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum PictureError {
    /// It cannot be decoded.
    #[error("is damaged, or is not a PNG, JPEG, GIF or WebP image")]
    Damaged,
    /// Decoding it would take too much memory.
    #[error("has too many pixels to be shown")]
    Huge,
    /// The part asked for lies below the image, which has this many rows.
    #[error("is {0} pixels high, so `offset` must be less than that")]
    PastEnd(u32),
}

/// The image formats that models accept.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Encoding {
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
    /// GIF.
    Gif,
    /// WebP.
    WebP,
}

impl Encoding {
    /// Its media type.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Gif => "image/gif",
            Self::WebP => "image/webp",
        }
    }
}

/// An image, or a band of a tall one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Picture {
    /// How its bytes are encoded.
    pub encoding: Encoding,
    /// The rows of the original that it shows.
    pub rows: Range<u32>,
    /// The width of the original.
    pub width: u32,
    /// The height of the original.
    pub height: u32,
}

/// The picture from row `top` on, and its bytes. A file that already fits is left as it is, and
/// without `top` so is any file.
pub fn fit(file: Vec<u8>, top: Option<u32>) -> Result<(Picture, Vec<u8>), PictureError> {
    // Linkwarden names any image that is not a JPEG `.png`, so only the bytes tell the format.
    let encoding = match image::guess_format(&file)? {
        ImageFormat::Png => Encoding::Png,
        ImageFormat::Jpeg => Encoding::Jpeg,
        ImageFormat::Gif => Encoding::Gif,
        ImageFormat::WebP => Encoding::WebP,
        _ => return Err(PictureError::Damaged),
    };
    let whole = image::load_from_memory(&file)?;
    let (width, height) = (whole.width(), whole.height());
    let is_small = width.max(height) <= MAX_SIDE && file.len() <= MAX_BYTES;
    let picture = |encoding, rows| Picture {
        encoding,
        rows,
        width,
        height,
    };
    let Some(top) = top.filter(|&top| top > 0 || !is_small) else {
        return Ok((picture(encoding, 0..height), file));
    };
    if top >= height {
        return Err(PictureError::PastEnd(height));
    }
    // A photograph stays in one piece; the screenshot of a long page comes in bands.
    let band = (height - top).min(MAX_SIDE.max(width.saturating_add(width / 2)));

    let mut part = whole.crop_imm(0, top, width, band);
    if width.max(band) > MAX_SIDE {
        part = part.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&on_white(part))?;
    Ok((picture(Encoding::Jpeg, top..top + band), jpeg))
}

/// JPEG has no transparency, and dark lines on a transparent ground must not turn all black.
fn on_white(picture: image::DynamicImage) -> image::RgbImage {
    if !picture.has_alpha() {
        return picture.into_rgb8();
    }
    let white = image::Rgba([u8::MAX; 4]);
    let mut ground = image::RgbaImage::from_pixel(picture.width(), picture.height(), white);
    image::imageops::overlay(&mut ground, &picture.into_rgba8(), 0, 0);
    image::DynamicImage::from(ground).into_rgb8()
}

impl From<ImageError> for PictureError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Limits(_) => Self::Huge,
            _ => Self::Damaged,
        }
    }
}
