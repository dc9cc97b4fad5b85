//! Words into nested brackets and lines.

use super::{Axis, EDGE_ITEMS};

const LINE_WIDTH: usize = 75;

/// `words` are the elements shown, in row-major order. There is at least one.
pub(super) fn text(words: &[String], axes: &[Axis]) -> String {
    let mut text = "[".repeat(axes.len()) + &words[0];
    let mut index = vec![0; axes.len()];
    for word in &words[1..] {
        let mut axis = axes.len() - 1;
        while index[axis] + 1 == axes[axis].shown() {
            index[axis] = 0;
            axis -= 1;
        }
        index[axis] += 1;

        let (depth, inner_axes) = (axis + 1, axes.len() - 1 - axis);
        text += &"]".repeat(inner_axes);
        if axes[axis].abridged && index[axis] == EDGE_ITEMS {
            append(&mut text, "...", inner_axes, depth);
        }
        append(&mut text, &("[".repeat(inner_axes) + word), inner_axes, depth);
    }
    text + &"]".repeat(axes.len())
}

/// Adds an item of the brackets that are `depth` deep, on this line if it is a word that fits.
fn append(text: &mut String, item: &str, inner_axes: usize, depth: usize) {
    let column = text.len() - text.rfind('\n').map_or(0, |end| end + 1);
    // Room is kept for every closing bracket.
    if inner_axes == 0 && column + 1 + item.len() + depth <= LINE_WIDTH {
        text.push(' ');
    } else {
        text.truncate(text.trim_end().len());
        text.push_str(&"\n".repeat(inner_axes.max(1)));
        text.push_str(&" ".repeat(depth));
    }
    text.push_str(item);
}
