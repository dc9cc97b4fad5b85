//! The dict that describes the array: `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}`.

use outsize_core::DType;
use outsize_core::shape::Tuple;

use super::descr;
use crate::number::Number;

pub(super) struct Header {
    pub number: Number,
    pub shape: Vec<usize>,
    /// Whether the first axis varies fastest, and not the last.
    pub fortran_order: bool,
}

pub(super) fn text(dtype: DType, shape: &[usize]) -> String {
    let descr = descr::format(dtype);
    format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {}, }}", Tuple(shape))
}

pub(super) fn parse(text: &str) -> Result<Header, String> {
    let mut cursor = Cursor(text);
    let (mut element, mut fortran_order, mut shape) = (None, None, None);
    cursor.expect("{")?;
    cursor.items("}", |cursor| {
        let key = cursor.string()?;
        cursor.expect(":")?;
        match key {
            "descr" => element = Some(cursor.descr()?),
            "fortran_order" => fortran_order = Some(cursor.boolean()?),
            "shape" => shape = Some(cursor.shape()?),
            _ => return Err(format!("its header has the unknown key '{}'", key.escape_debug())),
        }
        Ok(())
    })?;
    // Anything else here is data, which a wrong header length would have us skip.
    if !cursor.0.trim_ascii().is_empty() {
        return Err(cursor.expected("only padding after the dict"));
    }
    let missing = |key| format!("its header has no '{key}'");
    Ok(Header {
        number: element.ok_or_else(|| missing("descr"))?,
        shape: shape.ok_or_else(|| missing("shape"))?,
        fortran_order: fortran_order.ok_or_else(|| missing("fortran_order"))?,
    })
}

/// The text not yet parsed.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn expected(&self, what: &str) -> String {
        let found: String = self.0.trim().chars().take(24).collect();
        format!("its header is malformed: expected {what}, found {found:?}")
    }

    /// Items between commas, up to `close`.
    fn items(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Result<&'a str, String> {
        self.eat("u"); // Python 2's mark for Unicode.
        let quote = ["'", "\""].into_iter().find(|quote| self.eat(quote));
        let parts = quote.and_then(|quote| self.0.split_once(quote));
        let (string, rest) = parts.ok_or_else(|| self.expected("a quoted string"))?;
        self.0 = rest;
        Ok(string)
    }

    fn descr(&mut self) -> Result<Number, String> {
        if self.eat("[") || self.eat("(") {
            return Err("its dtype is structured; save each field as an array of its own".into());
        }
        descr::parse(self.string()?)
    }

    fn boolean(&mut self) -> Result<bool, String> {
        let spellings = [("True", true), ("true", true), ("False", false), ("false", false)];
        let found = spellings.into_iter().find(|(word, _)| self.eat(word));
        found.map(|(_, value)| value).ok_or_else(|| self.expected("True or False"))
    }

    fn shape(&mut self) -> Result<Vec<usize>, String> {
        let close = if self.eat("[") { "]" } else { self.expect("(").map(|()| ")")? };
        let mut shape = Vec::new();
        self.items(close, |cursor| cursor.extent().map(|extent| shape.push(extent)))?;
        Ok(shape)
    }

    fn extent(&mut self) -> Result<usize, String> {
        let text = self.0.trim_start();
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        if digits.is_empty() {
            return Err(self.expected("a length that is 0 or more"));
        }
        self.0 = rest.strip_prefix(['L', 'l']).unwrap_or(rest); // Python 2's long integers.
        digits
            .parse()
            .map_err(|_| format!("its shape has a length of {digits}, which is too large"))
    }
}
