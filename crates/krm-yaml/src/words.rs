//! Searches that test sixteen bytes at once. They suit the few bytes of a key or an indentation, where
//! `memchr` takes longer to start than to search.

use wide::u8x16;

const WIDTH: usize = 16;

#[inline(always)]
fn equal(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

/// The offset of the first marked byte from `at` on. The text is read as if line breaks followed it,
/// so `mark` must mark a line break.
#[inline(always)]
fn first_marked(text: &str, mut at: usize, mark: impl Fn(u8x16) -> u32) -> usize {
    loop {
        // An input is shorter than 4 GiB, and the cast spares each search a test for overflow.
        let start = at as u32 as usize;
        let Some(bytes) = text
            .as_bytes()
            .get(start..start + WIDTH)
            .and_then(<[u8]>::as_array)
        else {
            return at + mark(padded(text, at)).trailing_zeros() as usize;
        };
        let marks = mark(u8x16::from_array(*bytes));
        if marks != 0 {
            return at + marks.trailing_zeros() as usize;
        }
        at += WIDTH;
    }
}

#[cold]
fn padded(text: &str, at: usize) -> u8x16 {
    let (mut bytes, rest) = (
        [b'\n'; WIDTH],
        text.as_bytes().get(at..).unwrap_or_default(),
    );
    bytes[..rest.len()].copy_from_slice(rest);
    u8x16::from_array(bytes)
}

/// The first byte from `at` on that is not a space.
#[inline(always)]
pub(crate) fn past_spaces(text: &str, at: usize) -> usize {
    first_marked(text, at, |bytes| equal(bytes, b' ').to_bitmask() ^ 0xffff)
}

/// The first byte that could end a plain scalar: a colon, a `#`, a tab or a line break.
#[inline(always)]
pub(crate) fn plain_stop(text: &str, at: usize) -> usize {
    first_marked(text, at, |bytes| {
        let is_low = bytes.min(u8x16::splat(b'\n')).simd_eq(bytes);
        (is_low | equal(bytes, b':') | equal(bytes, b'#')).to_bitmask()
    })
}

/// The first line break.
#[inline(always)]
pub(crate) fn line_end(text: &str, at: usize) -> usize {
    first_marked(text, at, |bytes| equal(bytes, b'\n').to_bitmask())
}

/// The first `quote`, backslash or line break.
#[inline(always)]
pub(crate) fn quoted_stop(text: &str, at: usize, quote: u8) -> usize {
    first_marked(text, at, |bytes| {
        (equal(bytes, quote) | equal(bytes, b'\\') | equal(bytes, b'\n')).to_bitmask()
    })
}

/// Whether each byte is a line break or printable ASCII.
#[inline(always)]
pub(crate) fn is_printable(block: &[u8; 8 * WIDTH]) -> bool {
    let (mut least, mut most) = (u8x16::splat(b' '), u8x16::splat(b'~'));
    for bytes in block.as_chunks::<WIDTH>().0 {
        let bytes = u8x16::from_array(*bytes);
        (least, most) = (least.min(bytes | equal(bytes, b'\n')), most.max(bytes));
    }
    (equal(least, b' ') & equal(most, b'~')).to_bitmask() == 0xffff
}

#[test]
fn a_block_is_printable_only_if_each_byte_is() {
    for byte in 0..=u8::MAX {
        let mut block = [b'a'; 8 * WIDTH];
        block[usize::from(byte) % block.len()] = byte;
        assert_eq!(is_printable(&block), matches!(byte, b'\n' | b' '..=b'~'));
    }
}

#[test]
fn each_search_agrees_with_a_loop_over_the_bytes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces = ["a", "é", "   ", "!", "9;", "\"", "\\", ":", "#", "\t", "\n"];
    for _ in 0..2000 {
        let variety = rng.usize(3..=pieces.len());
        let text: String = (0..rng.usize(..40))
            .map(|_| pieces[rng.usize(..variety)])
            .collect();
        let at = rng.usize(..=text.len());
        let first =
            |stops: fn(u8) -> bool| at + text.bytes().skip(at).take_while(|&b| !stops(b)).count();
        assert_eq!(past_spaces(&text, at), first(|b| b != b' '));
        assert_eq!(plain_stop(&text, at), first(|b| b":#\t\n".contains(&b)));
        assert_eq!(line_end(&text, at), first(|b| b == b'\n'));
        let quoted = first(|b| b"\"\\\n".contains(&b));
        assert_eq!(quoted_stop(&text, at, b'"'), quoted);
    }
}
