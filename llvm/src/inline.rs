//! Texts and lists that lie inside the rows of a constant table.
//!
//! A `&str` or a slice there would be an address. The loader rewrites each address at every start, which makes it copy
//! the page, whether or not the run needs the table.

use std::fmt;
use std::ops::Deref;

/// Holds at most `N` items. More than that fail the build.
#[derive(Clone, Copy)]
pub struct List<T, const N: usize> {
    length: u8,
    items: [T; N],
}

impl<T: Copy, const N: usize> List<T, N> {
    /// `filler` takes the room that is left.
    pub const fn new(given: &[T], filler: T) -> Self {
        let mut items = [filler; N];
        items.split_at_mut(given.len()).0.copy_from_slice(given);
        Self { length: given.len() as u8, items }
    }

    #[inline]
    pub const fn as_slice(&self) -> &[T] {
        self.items.split_at(self.length as usize).0
    }
}

impl<T: Copy, const N: usize> Deref for List<T, N> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<'a, T: Copy, const N: usize> IntoIterator for &'a List<T, N> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.as_slice().iter()
    }
}

impl<T: Copy + fmt::Debug, const N: usize> fmt::Debug for List<T, N> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_slice().fmt(out)
    }
}

/// Holds at most `N` bytes.
#[derive(Clone, Copy, Debug)]
pub struct Text<const N: usize>(List<u8, N>);

impl<const N: usize> Text<N> {
    pub const fn new(text: &str) -> Self {
        Self(List::new(text.as_bytes(), 0))
    }

    /// Turns the name in each row of a table into such a text.
    pub const fn rows<T: Copy, const ROWS: usize>(rows: [(&str, T); ROWS]) -> [(Self, T); ROWS] {
        let (mut named, mut index) = ([(Self::new(""), rows[0].1); ROWS], 0);
        while index < ROWS {
            named[index] = (Self::new(rows[index].0), rows[index].1);
            index += 1;
        }
        named
    }

    #[inline]
    pub const fn as_bytes(&self) -> &[u8] {
        self.0.as_slice()
    }
}

/// This checks the bytes each time, so a search should compare [`Text::as_bytes`] or use `==`.
impl<const N: usize> Deref for Text<N> {
    type Target = str;

    fn deref(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("it was made of a text")
    }
}

impl<const N: usize> PartialEq<&str> for Text<N> {
    fn eq(&self, other: &&str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_ends_where_it_was_given() {
        const ROWS: [(Text<4>, u8); 3] = Text::rows([("full", 1), ("é", 2), ("", 3)]);
        assert_eq!(ROWS.iter().map(|row| (&*row.0, row.1)).collect::<Vec<_>>(), [("full", 1), ("é", 2), ("", 3)]);
        assert!(ROWS[1].0 == "é" && ROWS[1].0 != "é\0");
    }
}
