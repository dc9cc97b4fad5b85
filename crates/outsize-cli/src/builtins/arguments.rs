//! Matching a call's arguments to a function's parameters, by Python's rules.

use outsize::{Array, ErrorKind};

use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean, mistake};
use crate::value::{FromValue, Value};

/// One argument of a call.
#[derive(Clone)]
pub struct Given<'a> {
    pub keyword: Option<(&'a str, Span)>,
    pub value: Value,
    pub span: Span,
}

/// The arguments of one call, by name.
///
/// Parameters are written `x|a, axis=, *, keepdims=`: `|` joins the standard's name and NumPy's,
/// `=` marks an optional one, and those after `*` need their keyword. `*rest` takes all that is
/// left as a tuple, or as itself if there is only one.
pub struct Arguments<'a> {
    function: &'static str,
    slots: Vec<Slot<'a>>,
}

struct Slot<'a> {
    spelling: &'static str,
    given: Option<Given<'a>>,
}

impl Slot<'_> {
    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.spelling.trim_matches(['*', '=']).split('|')
    }

    fn is_named(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }
}

impl<'a> Arguments<'a> {
    pub fn bind(
        function: &'static str,
        parameters: &'static str,
        given: Vec<Given<'a>>,
    ) -> Result<Self> {
        let slots = parameters.split(", ").map(|spelling| Slot { spelling, given: None });
        let mut arguments = Self { function, slots: slots.collect() };
        arguments.fill(given).map_err(|mistake| {
            let parameters = parameters.replace('=', "=...");
            let help = format!("the parameters are {function}({parameters})");
            mistake.of_kind(ErrorKind::Type).maybe_help(Some(help))
        })?;
        Ok(arguments)
    }

    fn fill(&mut self, mut given: Vec<Given<'a>>) -> Result<()> {
        let function = self.function;
        let by_keyword = given.split_off(given.iter().take_while(|g| g.keyword.is_none()).count());
        self.fill_by_position(given)?;
        for argument in by_keyword {
            let Some((keyword, span)) = argument.keyword else {
                return Err(
                    mistake!("an argument with no keyword follows one with").at(argument.span)
                );
            };
            let Some(slot) = self.slots.iter_mut().find(|slot| slot.is_named(keyword)) else {
                return Err(self.unknown_keyword(keyword).at(span));
            };
            if slot.given.replace(argument).is_some() {
                return Err(mistake!("{function} is given '{keyword}' twice").at(span));
            }
        }
        let is_missing =
            |slot: &&Slot| slot.given.is_none() && !slot.spelling.ends_with(['=', '*']);
        match self.slots.iter().find(is_missing).and_then(|slot| slot.names().next()) {
            Some(name) => Err(mistake!("{function} needs the argument '{name}'")),
            None => Ok(()),
        }
    }

    fn fill_by_position(&mut self, given: Vec<Given<'a>>) -> Result<()> {
        let function = self.function;
        let (count, mut given) = (given.len(), given.into_iter());
        for slot in self.slots.iter_mut().take_while(|slot| slot.spelling != "*") {
            slot.given = given.next();
            if slot.spelling.starts_with('*')
                && let (Some(first), Some(last)) = (&mut slot.given, given.as_slice().last())
            {
                first.span = first.span.to(last.span);
                let rest = given.by_ref().map(|argument| argument.value);
                first.value = Value::tuple(std::iter::once(first.value.clone()).chain(rest))?;
            }
        }
        let most = count - given.len();
        given.next().map_or(Ok(()), |extra| {
            Err(mistake!("{function} is given {count} arguments by position, and takes {most}")
                .at(extra.span)
                .maybe_help(self.loose_shape_advice()))
        })
    }

    fn unknown_keyword(&self, keyword: &str) -> Diagnostic {
        let (function, names) = (self.function, self.slots.iter().flat_map(Slot::names));
        let meant = if matches!(keyword, "dim" | "dims" | "axes") { "axis" } else { keyword };
        mistake!("{function} has no parameter '{keyword}'").maybe_help(did_you_mean(meant, names))
    }

    /// Advice on `zeros(3, 4)`: a shape that was written as several arguments.
    fn loose_shape_advice(&self) -> Option<String> {
        let function = self.function;
        let is_number =
            |slot: &Slot| matches!(slot.given, Some(Given { value: Value::Number(_), .. }));
        (self.slots[0].is_named("shape") && self.slots.iter().take(2).all(is_number))
            .then(|| format!("a shape is one tuple: {function}((3, 4)), not {function}(3, 4)"))
    }

    /// The argument for a parameter, converted. One that was left out is `None`.
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T> {
        self.convert(name, Value::to)
    }

    /// The same, with a value for when it was left out.
    pub fn get_or<T: FromValue>(&self, name: &str, default: T) -> Result<T> {
        Ok(self.get::<Option<T>>(name)?.unwrap_or(default))
    }

    /// `options` with the argument for a parameter passed to `setter`, unless it was left out.
    pub fn set<O, T: FromValue>(&self, name: &str, options: O, setter: fn(O, T) -> O) -> Result<O> {
        Ok(self.get::<Option<T>>(name)?.into_iter().fold(options, setter))
    }

    /// The array that most functions take first.
    pub fn x(&self) -> Result<Array> {
        self.get("x")
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given(name).is_some()
    }

    pub fn is_positional(&self, name: &str) -> bool {
        self.given(name).is_some_and(|given| given.keyword.is_none())
    }

    /// Converts an argument, and places any mistake at it.
    pub fn convert<T>(&self, name: &str, convert: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
        match self.given(name) {
            Some(given) => convert(&given.value).map_err(|mistake| {
                let advice = self.loose_shape_advice().filter(|_| name == "dtype");
                mistake.at(given.span).maybe_help(advice)
            }),
            None => convert(&Value::None),
        }
    }

    fn given(&self, name: &str) -> Option<&Given<'a>> {
        self.slots.iter().find(|slot| slot.is_named(name))?.given.as_ref()
    }
}
