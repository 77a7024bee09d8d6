//! Formulas as TeX: the page's own where it has that, and else a translation of its MathML.

use std::iter::successors;

use htmd::{
    Element,
    element_handler::{HandlerResult, Handlers},
    node::Node,
};
use itertools::Itertools;

use super::{
    dom::{children, has_substance, is_one_of, text_of},
    verbatim,
};
use crate::content::text::single_spaced;

/// The translation recurses. Deeper parts of a formula are given as their bare symbols.
const MAX_DEPTH: usize = 64;

/// Converts a `<math>`.
pub(super) fn convert(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let math = element.node;
    let tex = source(math).unwrap_or_else(|| translate(math, 0));
    formula(&tex, math.attr("display").is_some_and(|how| how == "block"))
}

/// Converts a `<script>`, in which MathJax 2 keeps a formula's source after its rendering.
pub(super) fn script(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let kind = element
        .node
        .attr("type")
        .filter(|kind| kind.starts_with("math/tex"))?;
    let before = successors(element.node.prev_sibling(), Node::prev_sibling).find(has_substance);
    if before.as_ref().is_some_and(holds_math) {
        return None;
    }
    formula(&text_of(element.node), kind.contains("display"))
}

/// The formula that an image shows, if its description is TeX.
pub(super) fn from_image(image: &Node<'_>) -> Option<HandlerResult> {
    let tex = image.attr("alt")?;
    let has_command = tex.as_bytes().windows(3).any(
        |three| matches!(three, [b'\\', a, b] if a.is_ascii_lowercase() && b.is_ascii_lowercase()),
    );
    let says_so = |name, signs: &[&str]| {
        let value = image.attr(name).filter(|value| !value.starts_with("data:"));
        value.is_some_and(|value| signs.iter().any(|sign| value.contains(sign)))
    };
    let is_formula = (has_command && !tex.contains(":\\"))
        || tex.contains("_{")
        || tex.contains("^{")
        || says_so("src", &["/math/render/", "/latex.php", "latex.codecogs."])
        || says_so("class", &["mwe-math", "latex"]);
    formula(&tex, false).filter(|_| is_formula)
}

/// Whether this is the picture of a formula whose MathML stands beside it.
pub(super) fn is_rendering(node: &Node<'_>) -> bool {
    let before = || successors(node.prev_sibling(), Node::prev_sibling).find(has_substance);
    let after = || successors(node.next_sibling(), Node::next_sibling).find(has_substance);
    node.attr("aria-hidden")
        .is_some_and(|hidden| hidden == "true")
        && before().iter().chain(&after()).any(holds_math)
}

fn holds_math(node: &Node<'_>) -> bool {
    is_one_of(node, &["math"]) || node.find(|inner| is_one_of(inner, &["math"])).is_some()
}

fn formula(tex: &str, is_displayed: bool) -> Option<HandlerResult> {
    // A line end closes a comment, so only a formula without one can be put on one line.
    let tex = if tex.contains('%') {
        tex.to_owned()
    } else {
        single_spaced(tex)
    };
    let tex = tex.trim().trim_start_matches('$');
    let tex = if tex.ends_with("\\$") {
        tex
    } else {
        tex.trim_end_matches('$')
    };
    // Wikipedia wraps every formula in a style.
    let bare = ["{\\displaystyle ", "{\\textstyle "]
        .iter()
        .find_map(|style| tex.strip_prefix(style)?.strip_suffix('}'));
    Some(match bare.unwrap_or(tex).trim() {
        "" => return None,
        tex if is_displayed => format!(" {} ", verbatim::inline(&format!("$${tex}$$"))).into(),
        tex => verbatim::inline(&format!("${tex}$")).into(),
    })
}

/// The TeX from which the MathML was made.
fn source(math: &Node<'_>) -> Option<String> {
    let is_tex = |node: &Node<'_>| {
        let encoding = node.attr("encoding").map(|name| name.to_lowercase());
        is_one_of(node, &["annotation"]) && encoding.is_some_and(|name| name.ends_with("tex"))
    };
    // Linkwarden's sanitiser removes the annotation's tags, and leaves its text after the MathML.
    let unwrapped = || {
        let parts: Vec<Node<'_>> = children(math).filter(has_substance).collect();
        match parts.as_slice() {
            [markup @ .., last] if markup.iter().all(|part| part.text().is_none()) => {
                last.text().map(|text| text.to_string())
            }
            _ => None,
        }
    };
    (math.find(is_tex).map(|annotation| text_of(&annotation)))
        .or_else(|| math.attr("alttext").map(|text| text.to_string()))
        .or_else(unwrapped)
        .filter(|tex| !tex.trim().is_empty())
}

fn translate(node: &Node<'_>, depth: usize) -> String {
    let tag = node.tag_name().unwrap_or_default();
    if depth > MAX_DEPTH || matches!(tag, "" | "mi" | "mn" | "mo" | "ms" | "mtext") {
        return token(node, tag);
    }
    let parts: Vec<String> = children(node)
        .filter(has_substance)
        .map(|child| translate(&child, depth + 1))
        .collect();
    let attribute = |name, default: &str| {
        node.attr(name)
            .map_or(default.to_owned(), |v| v.to_string())
    };
    match (tag, parts.as_slice()) {
        ("annotation" | "annotation-xml" | "mphantom", _) => String::new(),
        ("mspace", _) => "\\ ".to_owned(),
        ("mfrac", [top, bottom]) if is_zero(&attribute("linethickness", "1")) => {
            format!("{{{top} \\atop {bottom}}}")
        }
        ("mfrac", [top, bottom]) => format!("\\frac{{{top}}}{{{bottom}}}"),
        ("msqrt", _) => format!("\\sqrt{{{}}}", row(&parts)),
        ("mroot", [base, index]) => format!("\\sqrt[{index}]{{{base}}}"),
        ("msup", [base, power]) => format!("{}^{{{power}}}", group(base)),
        ("msub", [base, index]) => format!("{}_{{{index}}}", group(base)),
        ("msubsup" | "munderover", [base, under, over]) => {
            format!("{}_{{{under}}}^{{{over}}}", group(base))
        }
        ("mover", [base, over]) => match accent(over) {
            Some(command) => format!("\\{command}{{{base}}}"),
            None => format!("\\overset{{{over}}}{{{base}}}"),
        },
        ("munder", [base, under]) => format!("\\underset{{{under}}}{{{base}}}"),
        ("mmultiscripts", [base, scripts @ ..]) => {
            let mut halves = scripts.split(|part| part == "\\prescripts").map(|half| {
                let pairs = half.iter().tuples();
                pairs
                    .map(|(under, over)| format!("{{}}_{{{under}}}^{{{over}}}"))
                    .join("")
            });
            let after = halves.next().unwrap_or_default();
            format!("{}{base}{after}", halves.join(""))
        }
        ("mprescripts", _) => "\\prescripts".to_owned(),
        ("mfenced", _) => {
            let inner = parts.join(attribute("separators", ",").get(..1).unwrap_or(" "));
            format!(
                "{}{inner}{}",
                attribute("open", "("),
                attribute("close", ")")
            )
        }
        ("menclose", _) => format!(
            "\\enclose{{{}}}{{{}}}",
            attribute("notation", "longdiv"),
            row(&parts)
        ),
        ("mtable", _) => format!("\\begin{{matrix}}{}\\end{{matrix}}", parts.join(" \\\\ ")),
        ("mtr" | "mlabeledtr", _) => parts.join(" & "),
        ("maction", [shown, ..]) => shown.clone(),
        _ => row(&parts),
    }
}

fn is_zero(length: &str) -> bool {
    length.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0)
}

/// Joins symbols, with a space where two would otherwise read as one.
fn row(parts: &[String]) -> String {
    let mut row = String::new();
    for part in parts {
        let is_number = |c: char| c.is_ascii_digit();
        row.extend((row.ends_with(is_number) && part.starts_with(is_number)).then_some(' '));
        row.push_str(part);
    }
    row
}

fn group(base: &str) -> String {
    if base.chars().count() == 1 || base.parse::<u64>().is_ok() {
        base.to_owned()
    } else {
        format!("{{{base}}}")
    }
}

fn accent(sign: &str) -> Option<&'static str> {
    Some(match sign {
        "¯" | "‾" | "―" | "\\_" => "overline",
        "^" | "ˆ" => "hat",
        "~" | "˜" => "tilde",
        "→" | "\u{20d7}" => "vec",
        "˙" => "dot",
        "¨" => "ddot",
        _ => return None,
    })
}

fn token(node: &Node<'_>, tag: &str) -> String {
    let mut text = String::new();
    for character in single_spaced(&text_of(node)).chars() {
        match character {
            // Invisible operators.
            '\u{2061}'..='\u{2064}' => {}
            '{' | '}' | '%' | '&' | '#' | '$' | '_' => text.extend(['\\', character]),
            '\\' => text.push_str("\\backslash "),
            _ => text.push(character),
        }
    }
    let style = match node.attr("mathvariant").as_deref() {
        _ if matches!(tag, "mtext" | "ms") => "text",
        Some("bold" | "bold-italic") => "mathbf",
        Some("double-struck") => "mathbb",
        Some("script") => "mathcal",
        Some("fraktur") => "mathfrak",
        _ if text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            "operatorname"
        }
        _ => return text,
    };
    if text.is_empty() {
        " ".to_owned()
    } else {
        format!("\\{style}{{{text}}}")
    }
}
