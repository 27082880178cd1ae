//! A place in the text. It always stands at the start of a token, or at the end.

use std::borrow::Cow;

use crate::{Error, Result};

const IN_WORD: u8 = 1;
const SPACE: u8 = 2;
const STARTS_COMMENT: u8 = 4;
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_' => IN_WORD,
            b' ' | b'\t' | b'\r' | b'\n' | 0 => SPACE,
            b';' | b'/' => STARTS_COMMENT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};
const COMMENT: &str = "a comment from `/*` to `*/`";
/// A message quotes this many characters of a token.
const QUOTED_CHARACTERS: usize = 40;

/// What follows a sigil such as `%`, `@` or `$`.
#[derive(Clone, PartialEq, Eq)]
pub enum Key<'t> {
    Number(u32),
    Name(Cow<'t, [u8]>),
}

impl Key<'_> {
    /// A number is no name.
    pub fn name(&self) -> &[u8] {
        if let Self::Name(name) = self { name } else { b"" }
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
}

/// Gives the position of the first of these bytes, or the length. The test of a whole chunk compiles to vector code.
#[inline]
fn find<const N: usize>(bytes: &[u8], mut at: usize, wanted: [u8; N]) -> usize {
    let is_wanted = |byte: &u8| wanted.iter().fold(false, |found, one| found | (one == byte));
    while let Some(chunk) = bytes[at..].first_chunk::<32>() {
        if chunk.iter().fold(false, |found, byte| found | is_wanted(byte)) {
            break;
        }
        at += chunk.len();
    }
    bytes[at..].iter().position(is_wanted).map_or(bytes.len(), |offset| at + offset)
}

/// Replaces `\\` by a backslash, and a backslash with two hexadecimal digits by that byte.
pub fn unescape(text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\\') {
        return text.as_bytes().into();
    }
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::with_capacity(text.len()));
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => (high << 4 | low, 3),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut cursor = Self { text, at: 0 };
        cursor.advance(0);
        cursor
    }

    #[inline(always)]
    pub fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(self.at + offset).copied().unwrap_or(0)
    }

    /// Gives the next byte, or 0 at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(0)
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Moves past so many bytes, and then past spaces and comments.
    #[inline(always)]
    pub fn advance(&mut self, length: usize) {
        let (bytes, mut at) = (self.text.as_bytes(), self.at + length);
        while let Some(&byte) = bytes.get(at) {
            match CLASSES[usize::from(byte)] {
                SPACE => at += 1,
                STARTS_COMMENT if let Some(end) = self.end_of_comment(at) => at = end,
                _ => break,
            }
        }
        self.at = at;
    }

    /// Gives `None` for a slash that starts no comment, or one that is never closed.
    #[inline(never)]
    fn end_of_comment(&self, start: usize) -> Option<usize> {
        match self.text[start..].strip_prefix('/') {
            None => Some(find(self.text.as_bytes(), start, [b'\n', b'\r'])),
            Some(rest) => Some(start + rest.strip_prefix('*')?.find("*/")? + 4),
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == byte;
        if is_there {
            self.advance(1);
        }
        is_there
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Error {
        self.expected(&format!("`{}`", char::from(byte)))
    }

    /// Gives the keyword, the number or the plain name that starts here, without moving.
    #[inline(always)]
    pub fn word(&self) -> &'t str {
        let rest = &self.text.as_bytes()[self.at..];
        let length = rest.iter().position(|&byte| CLASSES[usize::from(byte)] != IN_WORD).unwrap_or(rest.len());
        &self.text[self.at..self.at + length]
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_there = self.text.as_bytes()[self.at..].starts_with(word.as_bytes())
            && CLASSES[usize::from(self.byte(word.len()))] != IN_WORD;
        if is_there {
            self.advance(word.len());
        }
        is_there
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Takes the next word if it has a meaning.
    #[inline(always)]
    pub fn keyword<T>(&mut self, meaning: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let word = self.word();
        let found = if word.is_empty() { None } else { meaning(word) }?;
        self.advance(word.len());
        Some(found)
    }

    /// Takes a number without a sign, unless it is too large.
    #[inline(always)]
    pub fn try_number(&mut self) -> Option<u64> {
        let (mut number, mut length) = (0u64, 0);
        while let digit @ 0..=9 = self.byte(length).wrapping_sub(b'0') {
            number = number.checked_mul(10)?.checked_add(digit.into())?;
            length += 1;
        }
        if length == 0 || CLASSES[usize::from(self.byte(length))] == IN_WORD {
            return None;
        }
        self.advance(length);
        Some(number)
    }

    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let start = *self;
        let number = self.try_number().and_then(|number| number.try_into().ok());
        number.ok_or_else(|| start.expected(&format!("a number of at most {} bits", 8 * size_of::<T>())))
    }

    pub fn signed_number(&mut self) -> Result<i128> {
        let number = self.keyword(|word| word.parse().ok().or_else(|| word.parse::<u128>().ok().map(|it| it as i128)));
        number.ok_or_else(|| self.expected("an integer of at most 128 bits"))
    }

    /// Takes a string, and gives what stands between its quotes.
    pub fn raw_string(&mut self) -> Result<&'t str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, end) = (self.at + 1, find(self.text.as_bytes(), self.at + 1, [b'"']));
        if end == self.text.len() {
            return Err(self.invalid("expected a `\"` to close this string, found the end of the file"));
        }
        self.advance(end + 1 - self.at);
        Ok(&self.text[start..end])
    }

    pub fn string(&mut self) -> Result<Cow<'t, [u8]>> {
        self.raw_string().map(unescape)
    }

    /// Takes a sigil, and the number or the name after it.
    #[inline(always)]
    pub fn key(&mut self) -> Result<Key<'t>> {
        self.at += 1;
        self.bare_key()
    }

    #[inline(always)]
    pub fn bare_key(&mut self) -> Result<Key<'t>> {
        let start = self.at;
        match self.try_number().map(u32::try_from) {
            Some(Ok(number)) => return Ok(Key::Number(number)),
            Some(Err(_)) => return Err(Self { at: start, ..*self }.expected("a number of at most 32 bits")),
            None if self.peek() == b'"' => return self.string().map(Key::Name),
            None => {}
        }
        self.keyword(|word| Some(Key::Name(word.as_bytes().into()))).ok_or_else(|| self.expected("a name or a number"))
    }

    /// Takes a `!` and the name after it, which may have escapes but no quotes.
    #[inline]
    pub fn metadata_name(&mut self) -> &'t str {
        let rest = &self.text.as_bytes()[self.at + 1..];
        let ends = |&byte: &u8| CLASSES[usize::from(byte)] != IN_WORD && byte != b'\\';
        let name = &self.text[self.at + 1..][..rest.iter().position(ends).unwrap_or(rest.len())];
        self.advance(1 + name.len());
        name
    }

    /// Steps into a list, or over the comma after one of its items. It gives false when it has taken the closing byte.
    #[inline(always)]
    pub fn next_item(&mut self, is_first: bool, closing: u8) -> Result<bool> {
        match self.peek() {
            byte if byte == closing => self.advance(1),
            _ if is_first || self.eat(b',') => return Ok(true),
            _ => return Err(self.expected(&format!("`,` or `{}`", char::from(closing)))),
        }
        Ok(false)
    }

    /// Takes a comma, unless metadata follows it.
    #[inline(always)]
    pub fn eat_comma(&mut self) -> bool {
        let mut after = *self;
        let is_there = after.eat(b',') && after.peek() != b'!';
        if is_there {
            *self = after;
        }
        is_there
    }

    /// Passes a token. With an opening bracket it passes all up to the closing one, and gives what lies between.
    pub fn skip(&mut self) -> Result<&'t str> {
        let closing = match self.peek() {
            b'(' => b')',
            b'[' => b']',
            b'{' => b'}',
            b'"' => return self.raw_string(),
            b'/' => return Err(self.expected(COMMENT)),
            _ => {
                let length = self.text[self.at..].chars().next().map_or(0, char::len_utf8).max(self.word().len());
                self.advance(length);
                return Ok("");
            }
        };
        let (bytes, opening, mut depth, mut at) = (self.text.as_bytes(), self.peek(), 0usize, self.at);
        while at < bytes.len() {
            at = find(bytes, at, [opening, closing, b'"', b';', b'/']);
            match bytes.get(at) {
                Some(b'"') => at = find(bytes, at + 1, [b'"']),
                Some(b';' | b'/') => {
                    at = self.end_of_comment(at).ok_or_else(|| Self { at, ..*self }.expected(COMMENT))? - 1
                }
                Some(&byte) if byte == opening => depth += 1,
                Some(_) if depth == 1 => {
                    let content = &self.text[self.at + 1..at];
                    self.advance(at + 1 - self.at);
                    return Ok(content);
                }
                _ => depth -= 1,
            }
            at += 1;
        }
        let [opening, closing] = [opening, closing].map(char::from);
        Err(self.invalid(&format!("expected a `{closing}` to close this `{opening}`, found the end of the file")))
    }

    /// Gives an error this place, unless it has one.
    #[cold]
    pub fn locate(&self, mut error: Error) -> Error {
        let before = &self.text[..self.at];
        let column = before[before.rfind('\n').map_or(0, |end| end + 1)..].chars().count();
        error.0.line.get_or_insert_with(|| (before.matches('\n').count() as u32 + 1, column as u32 + 1));
        error
    }

    #[cold]
    pub fn invalid(&self, message: &str) -> Error {
        self.locate(Error::invalid(message))
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        self.invalid(&format!("expected {what}, found {}", self.quote()))
    }

    /// Quotes the token that starts here, for a message.
    #[cold]
    pub fn quote(&self) -> String {
        let mut end = *self;
        if matches!(self.peek(), b'%' | b'@' | b'!' | b'#') {
            end.at += 1;
        }
        let length = match end.peek() {
            _ if self.is_at_end() => return "the end of the file".to_owned(),
            b'"' => find(self.text.as_bytes(), end.at + 1, [b'"', b'\n']) + 1 - self.at,
            _ => end.at + end.word().len() - self.at,
        };
        let shown = self.text[self.at..].char_indices().take_while(|&(offset, _)| offset < length.max(1));
        let mut token = String::new();
        for (_, character) in shown.take(QUOTED_CHARACTERS) {
            if character.is_control() { token.extend(character.escape_default()) } else { token.push(character) }
        }
        format!("`{token}`")
    }
}
