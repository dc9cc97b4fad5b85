//! Einstein's notation.

use std::collections::HashMap;

use outsize_core::shape::Tuple;
use outsize_core::{Result, bail};

use super::contract::{Label, Term, contract};
use crate::Array;

/// A letter's label is its code. The axes under an ellipsis count up from this, the last first.
const UNNAMED: Label = 128;

impl Array {
    /// The product of `operands`, summed over the axes whose letters the output lacks, as in NumPy.
    ///
    /// Without `->`, the output has the letters that occur once, in alphabetical order. A letter
    /// that an operand repeats takes its diagonal, `...` stands for the axes that have no letter,
    /// and axes of extent 1 broadcast. Operands are multiplied in pairs, the cheapest first.
    ///
    /// ```
    /// use outsize::Array;
    ///
    /// let a = Array::from_slice(&[1, 2, 3, 4], &[2, 2])?;
    /// assert_eq!(Array::einsum("ij,jk", [&a, &a])?.to_vec::<i32>()?, [7, 10, 15, 22]);
    /// assert_eq!(Array::einsum("ii->i", [&a])?.to_vec::<i32>()?, [1, 4]);
    /// # Ok::<(), outsize::Error>(())
    /// ```
    pub fn einsum<'a>(
        subscripts: &str,
        operands: impl IntoIterator<Item = &'a Self>,
    ) -> Result<Self> {
        einsum(&subscripts.replace(' ', ""), &operands.into_iter().collect::<Vec<_>>())
    }
}

fn einsum(subscripts: &str, operands: &[&Array]) -> Result<Array> {
    let (inputs, output) = subscripts.split_once("->").unzip();
    let inputs: Vec<_> = inputs.unwrap_or(subscripts).split(',').collect();
    if inputs.len() != operands.len() {
        let (named, given) = (inputs.len(), operands.len());
        bail!(Value, "einsum's '{subscripts}' names {named} operand(s), but {given} were given");
    }
    let terms = inputs.iter().zip(operands).map(|(text, array)| labelled(text, array));
    let terms = terms.collect::<Result<Vec<_>>>()?;
    check_extents(&terms)?;

    let mut labels: Vec<_> = terms.iter().flat_map(|term| term.labels.clone()).collect();
    labels.sort_unstable();
    let unnamed = labels.last().map_or(0, |last| (last + 1).saturating_sub(UNNAMED));
    let output = match output {
        Some(text) => explicit_output(text, &labels, unnamed)?,
        None => {
            let lone = labels.chunk_by(Label::eq).filter(|run| run.len() == 1).map(|run| run[0]);
            ellipsis(unnamed).chain(lone.filter(|&label| label < UNNAMED)).collect()
        }
    };
    contract(terms, &output)
}

fn ellipsis(axes: usize) -> impl Iterator<Item = Label> {
    (UNNAMED..UNNAMED + axes).rev()
}

/// The labels in `text`, where an ellipsis stands for so many `unnamed` axes.
fn parse(text: &str, unnamed: usize) -> Result<Vec<Label>> {
    let (before, after) = text.split_once("...").unwrap_or((text, ""));
    if let Some(odd) = before.chars().chain(after.chars()).find(|c| !c.is_ascii_alphabetic()) {
        bail!(Value, "einsum takes letters and one '...' for an array, but '{text}' holds '{odd}'");
    }
    let between = ellipsis(if text.contains("...") { unnamed } else { 0 });
    let [before, after] = [before, after].map(|letters| letters.bytes().map(Label::from));
    Ok(before.chain(between).chain(after).collect())
}

fn labelled(text: &str, array: &Array) -> Result<Term> {
    let letters = parse(text, 0)?.len();
    let labels = parse(text, array.ndim().saturating_sub(letters))?;
    if labels.len() != array.ndim() {
        let shape = Tuple(array.shape());
        bail!(Shape, "einsum's '{text}' names {letters} axes, but its operand has shape {shape}");
    }
    Ok(Term { array: array.clone(), labels })
}

fn explicit_output(text: &str, known: &[Label], unnamed: usize) -> Result<Vec<Label>> {
    let labels = parse(text, unnamed)?;
    if unnamed > 0 && !labels.contains(&UNNAMED) {
        bail!(Value, "einsum's output '{text}' needs '...' for the axes that have no letter");
    }
    for (axis, label) in labels.iter().enumerate() {
        if labels[..axis].contains(label) {
            bail!(Value, "einsum's output '{text}' repeats {}", name(*label));
        }
        if !known.contains(label) {
            bail!(Value, "einsum's output '{text}' has {}, which no operand has", name(*label));
        }
    }
    Ok(labels)
}

fn check_extents(terms: &[Term]) -> Result<()> {
    let mut seen = HashMap::new();
    for (position, Term { array, labels }) in terms.iter().enumerate() {
        let shape = array.shape();
        for (axis, (&label, &extent)) in labels.iter().zip(shape).enumerate() {
            if (0..axis).any(|other| labels[other] == label && shape[other] != extent) {
                let (label, shape) = (name(label), Tuple(shape));
                bail!(Shape, "einsum repeats {label} for unequal axes of shape {shape}");
            }
            if extent == 1 {
                continue;
            }
            let (first, known) = *seen.entry(label).or_insert((position, extent));
            if known != extent {
                bail!(
                    Shape,
                    "in einsum, {} is {known} long in operand {first} of shape {}, \
                     but {extent} long in operand {position} of shape {}",
                    name(label),
                    Tuple(terms[first].array.shape()),
                    Tuple(shape)
                );
            }
        }
    }
    Ok(())
}

fn name(label: Label) -> String {
    if label < UNNAMED { format!("'{}'", label as u8 as char) } else { "an axis of '...'".into() }
}
