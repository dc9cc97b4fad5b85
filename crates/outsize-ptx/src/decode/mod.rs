//! Turns a kernel, and all that it can reach, into a [`Program`].

mod computation;
mod control;
mod frame;
mod memory;
mod opcode;
mod operand;
mod places;
mod plumbing;

use rustc_hash::FxHashMap;

pub use places::Lines;

use crate::arithmetic::{Class, Row};
use crate::error::{Result, refuse};
use crate::memory::Region;
use crate::memory::address::{self, FIRST_FUNCTION, MOST_SHARED};
use crate::program::{Global, Parameter, ParameterKind, Program, Shared, Source};
use crate::syntax::{Function, Module, Operand, Space, Variable};
use frame::Frame;
use places::Places;

/// More than any GPU has.
const MOST_SHARED_BYTES: u64 = 1 << 20;

impl Module {
    /// Decodes the kernel `entry`. An instruction that is not simulated is an error only if it runs.
    pub fn program(&self, entry: &str, lines: Lines<'_>) -> Result<Program> {
        let mut linker = Linker::new(self, lines);
        let Some(&kernel) =
            linker.functions.get(entry).filter(|one| one.is_entry && one.body.is_some())
        else {
            refuse!(0, "there is no kernel '{entry}'");
        };
        if linker.variables.contains_key(entry) {
            refuse!(kernel.line, "'{entry}' names both a kernel and a variable");
        }
        linker.address(entry, kernel.line)?;
        linker.decode_all()?;
        let (places, lines) = linker.places.into_tables();
        Ok(Program {
            places,
            lines,
            parameters: kernel.parameters.iter().map(parameter).collect(),
            largest_block: kernel.largest_block,
            required_block: kernel.required_block,
            ..linker.program
        })
    }
}

fn parameter(variable: &Variable) -> Parameter {
    let kind = match variable.element.class {
        _ if variable.is_array => ParameterKind::Struct,
        Class::Float => ParameterKind::Float,
        Class::Bits => ParameterKind::Bits,
        _ => ParameterKind::Integer,
    };
    Parameter { name: variable.name.clone(), bytes: variable.bytes as usize, kind }
}

/// Gives each symbol an address when it is first named.
struct Linker<'a> {
    module: &'a Module,
    functions: FxHashMap<&'a str, &'a Function>,
    variables: FxHashMap<&'a str, &'a Variable>,
    addresses: FxHashMap<&'a str, u64>,
    reached: Vec<&'a Function>,
    /// The declaration of each of the program's globals.
    globals: Vec<&'a Variable>,
    constants: FxHashMap<Row, u32>,
    places: Places<'a>,
    program: Program,
}

impl<'a> Linker<'a> {
    fn new(module: &'a Module, lines: Lines<'a>) -> Self {
        let (defined, declared): (Vec<_>, _) =
            module.functions.iter().partition(|f| f.body.is_some());
        let functions = declared.into_iter().chain(defined);
        let mut linker = Self {
            module,
            functions: functions.map(|function| (&*function.name, function)).collect(),
            variables: module
                .variables
                .iter()
                .map(|variable| (&*variable.name, variable))
                .collect(),
            addresses: FxHashMap::default(),
            reached: Vec::new(),
            globals: Vec::new(),
            constants: FxHashMap::default(),
            places: Places::new(module, lines),
            program: Program::default(),
        };
        linker.constant([0; 32]);
        linker
    }

    fn decode_all(&mut self) -> Result<()> {
        let mut initialised = 0;
        loop {
            if let Some(&function) = self.reached.get(self.program.functions.len()) {
                let decoded = Frame::decode(self, function)?;
                self.program.functions.push(decoded);
            } else if let Some(&variable) = self.globals.get(initialised) {
                self.program.globals[initialised].initial = self.initial_bytes(variable)?;
                initialised += 1;
            } else {
                return Ok(());
            }
        }
    }

    fn constant(&mut self, row: Row) -> Source {
        let constants = &mut self.program.constants;
        Source::Constant(*self.constants.entry(row).or_insert_with(|| {
            constants.push(row);
            constants.len() as u32 - 1
        }))
    }

    /// The address of one of the module's symbols. That of shared memory is short.
    fn address(&mut self, name: &'a str, line: u32) -> Result<u64> {
        if let Some(&address) = self.addresses.get(name) {
            return Ok(address);
        }
        let address = match (self.variables.get(name), self.functions.get(name)) {
            (Some(&variable), _) => self.allocate(variable)?,
            (_, Some(&function)) if function.body.is_some() => {
                self.reached.push(function);
                FIRST_FUNCTION + self.reached.len() as u64 - 1
            }
            (_, Some(function)) if function.is_extern => 0,
            (_, Some(_)) => refuse!(line, "'{name}' is never defined; is the text cut short?"),
            (None, None) => refuse!(line, "'{name}' is not declared"),
        };
        self.addresses.insert(name, address);
        Ok(address)
    }

    fn allocate(&mut self, variable: &'a Variable) -> Result<u64> {
        let (name, &Variable { line, bytes, space, .. }) = (source_name(&variable.name), variable);
        match space {
            Space::Shared if bytes > MOST_SHARED_BYTES => {
                refuse!(line, "{name} takes {bytes} bytes of shared memory, which no GPU has")
            }
            Space::Shared => {
                // All arrays without a size are the same memory.
                let (shared, bytes) =
                    (&mut self.program.shared, (bytes > 0).then_some(bytes as usize));
                let same = shared.iter().position(|other| bytes.or(other.bytes).is_none());
                let index = same.unwrap_or_else(|| {
                    shared.push(Shared { name, bytes });
                    shared.len() - 1
                });
                if index >= MOST_SHARED {
                    refuse!(line, "a kernel may use at most {MOST_SHARED} shared variables");
                }
                Ok(address::shortened(Region::Shared(index as u32).start()))
            }
            Space::Global | Space::Constant => {
                let (bytes, is_constant) = (bytes as usize, space == Space::Constant);
                self.program.globals.push(Global { name, bytes, is_constant, initial: Vec::new() });
                self.globals.push(variable);
                Ok(Region::Global(self.globals.len() as u32 - 1).start())
            }
            _ => refuse!(line, "{name} must be declared inside a function"),
        }
    }

    fn initial_bytes(&mut self, variable: &'a Variable) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for value in &variable.initial {
            let (mask, value) = match value {
                Operand::Masked(mask, address) => (*mask, &**address),
                value => (u64::MAX, value),
            };
            let bits = match value {
                Operand::Name(name, offset) => {
                    self.address(name, variable.line)?.wrapping_add_signed(*offset)
                }
                literal => operand::bits(literal, variable.element).unwrap_or_default(),
            };
            let bits = u128::from(bits & mask) >> mask.trailing_zeros();
            bytes.extend(&bits.to_le_bytes()[..variable.element.bits.div_ceil(8) as usize]);
        }
        Ok(bytes)
    }
}

/// The name that a variable has in the source: the last of those in its mangled symbol.
fn source_name(symbol: &str) -> String {
    let name_at = |at: usize| {
        let rest = symbol[at..].trim_start_matches(|c: char| c.is_ascii_digit());
        let (name, suffix) =
            rest.split_at_checked(symbol[at..symbol.len() - rest.len()].parse().ok()?)?;
        let is_last = suffix == "E" || suffix.chars().all(|c| c == '_' || c.is_ascii_digit());
        (is_last && !name.is_empty()).then_some(name)
    };
    let mangled = if symbol.starts_with("_Z") { 0..symbol.len() } else { 0..0 };
    mangled.into_iter().find_map(name_at).unwrap_or(symbol).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_get_their_names_from_the_source() {
        let symbols = ["_ZZ6matmulE2ta", "_ZZ1kIfEvPT_E4tile_0", "_ZN2ns3a1bE", "taps2"];
        assert_eq!(symbols.map(super::source_name), ["ta", "tile", "a1b", "taps2"]);
    }
}
