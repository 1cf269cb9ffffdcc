//! Tests on runs of bytes, shaped so that the compiler uses vectors even on text as short as a name.
//!
//! A test should use `&` and `|`, since a branch in it undoes that.

/// Has bits set in the place of each byte that fails.
#[inline(always)]
fn failing(block: [u8; 16], test: impl Fn(u8) -> bool) -> u128 {
    u128::from_le_bytes(std::array::from_fn(|at| if test(block[at]) { 0 } else { 0xff }))
}

/// How many leading bytes pass `test`.
#[inline(always)]
pub fn count_while(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    let (blocks, rest) = bytes.as_chunks::<16>();
    for (index, block) in blocks.iter().enumerate() {
        let stops = failing(*block, &test);
        if stops != 0 {
            return index * 16 + stops.trailing_zeros() as usize / 8;
        }
    }
    blocks.len() * 16 + rest.iter().take_while(|byte| test(**byte)).count()
}

/// Whether every byte passes `test`. The last block overlaps the one before it.
#[inline(always)]
pub fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let passes = |block: [u8; 16]| failing(block, &test) == 0;
    if let Some(last) = bytes.last_chunk::<16>() {
        bytes.as_chunks::<16>().0.iter().all(|block| passes(*block)) && passes(*last)
    } else if let Some((first, last)) = bytes.first_chunk::<8>().zip(bytes.last_chunk::<8>()) {
        passes(std::array::from_fn(|at| [first, last][at / 8][at % 8]))
    } else if let Some((first, last)) = bytes.first_chunk::<4>().zip(bytes.last_chunk::<4>()) {
        passes(std::array::from_fn(|at| [first, last][at / 8][at % 4]))
    } else {
        bytes.iter().all(|byte| test(*byte))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failing_byte_is_found_wherever_it_stands() {
        for (length, at) in (0..50).flat_map(|length| (0..=length).map(move |at| (length, at))) {
            let bytes: Vec<_> = (0..length).map(|index| u8::from(index == at)).collect();
            assert_eq!(super::count_while(&bytes, |byte| byte == 0), at);
            assert_eq!(super::all(&bytes, |byte| byte == 0), at == length);
        }
    }
}
