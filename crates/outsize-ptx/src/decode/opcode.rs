//! Sends each instruction to its decoder.

use super::frame::{self, Frame};
use crate::Error;
use crate::arithmetic::Type;
use crate::program::{Control, Op, Scope, Special};
use crate::syntax::Operand;

/// Every mnemonic of the ISA that is left to `arithmetic`, which implements most.
const OTHER_MNEMONICS: &str = "abs add addc alloca and applypriority bfe bfi bfind bmsk brev clz \
    clusterlaunchcontrol cnot copysign cos cp createpolicy cvt discard div dp2a dp4a elect ex2 fma \
    fns getctarank griddepcontrol istypep ldmatrix lg2 lop3 mad mad24 madc mapa max mbarrier min \
    mma movmatrix mul mul24 multimem neg not or popc prmt rcp rem rsqrt sad selp set setmaxnreg \
    setp shf shl shr sin slct sqrt stackrestore stacksave stmatrix sub subc suld suq sured sust \
    szext tanh tcgen05 tensormap testp tex tld4 txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 \
    vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub vsub2 \
    vsub4 wgmma wmma xor";

pub(super) enum Refusal {
    Malformed(Error),
    /// What is not simulated, unless it is the instruction as a whole.
    Unsupported(Option<String>),
}

pub(super) const UNSUPPORTED: Refusal = Refusal::Unsupported(None);
pub(super) type Decoded<T = ()> = Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Malformed(error)
    }
}

/// A mnemonic and the modifiers that have not been understood yet.
pub(super) struct Opcode<'a> {
    pub text: &'a str,
    pub mnemonic: &'a str,
    modifiers: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut words = text.split('.');
        Self { text, mnemonic: words.next().unwrap_or_default(), modifiers: words.collect() }
    }

    /// Removes the first modifier that has a meaning.
    pub fn take_by<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (at, meant) = modifiers.find_map(|(at, word)| Some((at, meaning(word)?)))?;
        self.modifiers.remove(at);
        Some(meant)
    }

    pub fn take_any(&mut self, wanted: &[&str]) -> Option<&'a str> {
        self.take_by(|word| wanted.contains(&word).then_some(word))
    }

    pub fn take(&mut self, wanted: &str) -> bool {
        self.take_any(&[wanted]).is_some()
    }

    pub fn take_type(&mut self) -> Decoded<Type> {
        self.take_by(Type::parse).filter(|of| of.bits <= 64).ok_or(UNSUPPORTED)
    }

    pub fn take_scope(&mut self) -> Scope {
        match self.take_any(&["cta", "gl", "gpu", "sys"]) {
            Some("cta") => Scope::Block,
            _ => Scope::Device,
        }
    }

    /// A modifier that was not understood might have changed the meaning.
    pub fn finish(&self) -> Decoded {
        if self.modifiers.is_empty() { Ok(()) } else { Err(UNSUPPORTED) }
    }
}

impl<'a> Frame<'_, 'a> {
    pub fn malformed(&self, message: impl Into<String>) -> Refusal {
        Refusal::Malformed(Error { line: self.line, message: message.into() })
    }

    pub fn exactly<const N: usize>(&self, operands: &'a [Operand]) -> Decoded<&'a [Operand; N]> {
        operands.try_into().map_err(|_| self.miscounted(N, operands))
    }

    pub fn miscounted(&self, wanted: usize, operands: &[Operand]) -> Refusal {
        self.malformed(format!("this instruction takes {wanted} operands, not {}", operands.len()))
    }

    pub fn dispatch(&mut self, mut opcode: Opcode<'a>, operands: &'a [Operand]) -> Decoded {
        let offset = frame::depot_offset(opcode.text, operands);
        if let Some((local, offset)) = offset.map_or(Ok(None), |offset| self.variable_at(offset))? {
            let result = self.result(&operands[0])?;
            self.emit(Op::LocalAddress { result, local, offset });
            return Ok(());
        }
        let is_of_warp = opcode.mnemonic.starts_with("bar") && opcode.take("warp");
        let op = match opcode.mnemonic {
            "mov" => return self.r#move(opcode, operands),
            "cvta" | "isspacep" => return self.address_space(opcode, operands),
            "ld" | "ldu" | "st" => return self.load_or_store(opcode, operands),
            "atom" | "red" => return self.atomic(opcode, operands),
            "call" => return self.call(operands),
            "bra" | "brx" => Op::Control(self.branch(operands)?),
            "ret" => Op::Control(Control::Return),
            "exit" => Op::Control(Control::Exit),
            "trap" | "brkpt" => Op::Control(Control::Halt("the kernel ran a trap".into())),
            "bar" | "barrier" if !is_of_warp => Op::Control(self.barrier(opcode, operands)?),
            "bar" | "barrier" | "shfl" | "vote" | "match" | "redux" => {
                Op::Control(self.collective(opcode, operands)?)
            }
            "activemask" => {
                let [result] = self.exactly(operands)?;
                Op::Special { result: self.result(result)?, which: Special::ActiveLanes }
            }
            "membar" | "fence" => {
                opcode.take_any(&["sc", "acq_rel", "acquire", "release"]);
                let scope = opcode.take_scope();
                opcode.finish().map(|()| Op::Fence(scope))?
            }
            "nanosleep" | "prefetch" | "prefetchu" | "pmevent" => Op::Nothing,
            known if OTHER_MNEMONICS.split(' ').any(|other| other == known) => {
                return self.computation(&opcode, operands);
            }
            unknown => return Err(self.malformed(format!("'{unknown:.60}' is not an instruction"))),
        };
        self.emit(op);
        Ok(())
    }
}
