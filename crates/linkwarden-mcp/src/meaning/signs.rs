//! A vector's signs, one bit for each dimension: a rough copy that is small enough to scan whole.

/// The bytes that the signs of one vector take.
pub(super) fn width(dimensions: usize) -> usize {
    dimensions.div_ceil(8).max(1)
}

pub(super) fn of(vector: &[f32]) -> impl Iterator<Item = u8> {
    let byte = |values: &[f32]| {
        (values.iter().rev()).fold(0, |byte, &value| byte << 1 | u8::from(value > 0.0))
    };
    vector.chunks(8).map(byte)
}

/// Scores signs against a full vector, which finds more than comparing signs with signs would.
/// For each byte of the signs, it holds the sum that each of its values stands for.
pub(super) struct Probe(Vec<[i16; 256]>);

impl Probe {
    /// Takes a vector of length one.
    pub fn new(vector: &[f32]) -> Self {
        let sums = |values: &[f32]| {
            std::array::from_fn(|byte| {
                let set = (values.iter().enumerate()).filter(|(bit, _)| byte >> bit & 1 == 1);
                // Eight such values sum to less than three.
                (set.map(|(_, value)| value).sum::<f32>() * 8192.0) as i16
            })
        };
        Self(vector.chunks(8).map(sums).collect())
    }

    /// Rises with the cosine.
    pub fn score(&self, signs: &[u8]) -> i32 {
        let sums = self.0.iter().zip(signs);
        sums.map(|(sums, &byte)| sums.get(usize::from(byte)).map_or(0, |&sum| i32::from(sum)))
            .sum()
    }
}
