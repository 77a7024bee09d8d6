use proptest::{prelude::*, test_runner::RngSeed};

use super::{Addresses, markdown};

fn converted(html: &str) -> String {
    markdown(
        html,
        &Addresses::Kept(Some("https://example.com/blog/post".into())),
    )
    .unwrap()
}

fn assert_converted(cases: &[(&str, &str)]) {
    for (html, expected) in cases {
        assert_eq!(converted(html), *expected, "{html}");
    }
}

#[test]
fn structure_survives_in_markdown() {
    let html = r##"<h2><a href="#top">Tides</a></h2>
        <p>See <a href="../a_(b)" title="t"> the table</a>, <del>not</del> <b>now</b>.</p>
        <ol><li>one<ul><li>inner</li></ul></li></ol>
        <pre><code class="language-rust">let a = <a href="/x">b</a>[0] * 2;</code></pre>"##;
    assert_eq!(
        converted(html),
        "## Tides\n\nSee [the table](https://example.com/a_%28b%29), ~~not~~ **now**.\n\n\
         1. one\n   - inner\n\n```rust\nlet a = b[0] * 2;\n```"
    );
}

#[test]
fn inline_data_styles_and_scripts_are_dropped() {
    let html = r#"<title>T</title><style>p{}</style><script>x()</script><svg><text>icon</text></svg>
        <p><img alt="A map" src="data:image/png;base64,AAAA"><img src="/spacer.gif">
        <a href="javascript:x()">Go</a> <a href="data:text/plain,AAAA">get</a></p>"#;
    assert_eq!(converted(html), "![A map] Go get");
}

#[test]
fn cells_stay_in_their_columns() {
    let spanning = "<table><tr><th colspan=2>Port<th>Tide<tr><td rowspan=2>N<td>a|b<td>1<tr><td>c<td>2</table>";
    assert_eq!(
        converted(spanning),
        "| Port |  | Tide |\n| --- | --- | --- |\n| N | a\\|b | 1 |\n|  | c | 2 |"
    );
    let headless = "<table><tr><td>a<td>b<tr><td>c<td>d</table>";
    assert_eq!(
        converted(headless),
        "|  |  |\n| --- | --- |\n| a | b |\n| c | d |"
    );
    let layout = "<table><tr><td><h1>Title</h1><p>Text<td>Menu<tr><td>Foot</table>";
    assert_eq!(converted(layout), "# Title\n\nText\n\nMenu\n\nFoot");
}

#[test]
fn deep_nesting_keeps_the_text() {
    for (tag, depth) in [
        ("<div>", 1_400),
        ("<blockquote>", 110),
        ("<table><tr><td>", 29),
    ] {
        assert!(converted(&format!("{}bottom", tag.repeat(depth))).ends_with("bottom"));
    }
}

#[test]
fn addresses_are_left_out_unless_asked_for() {
    let html = "<p>See <a href='/t'>the tables</a> <img alt='A map' src='/m.png'>.";
    assert_eq!(
        markdown(html, &Addresses::LeftOut).unwrap(),
        "See the tables ![A map]."
    );
}

#[test]
fn powers_indices_and_footnotes_stay_apart_from_the_digits_beside_them() {
    assert_converted(&[
        (
            "10<sup>6</sup> cells, 2<sup>32</sup>, 5 × 10<sup>-3</sup>.",
            "10^6 cells, 2^32, 5 × 10^-3.",
        ),
        (
            "2<sup>n+1</sup> <i>H<sub>2</sub></i>O 2<sup>3</sup>4",
            "2^{n+1} *H_{2}*O 2^{3}4",
        ),
        ("10<span style='vertical-align: super'>7</span>", "10^7"),
        (
            "the 4<sup>th</sup> Acme<sup>®</sup> e<sup>st</sup>",
            "the 4th Acme® e^st",
        ),
        (
            "1990<sup><a href='#n1'>1</a></sup> 1991<a href='#n2'><sup>2</sup></a>",
            "1990[^1] 1991[^2]",
        ),
        (
            "1992<a href='#n3'>3</a> 1993<sup>[4]</sup> part <a href='#p'>5</a>",
            "1992[^3] 1993[^4] part 5",
        ),
        (
            "<ol start=4><li>a<li value=9>b<li>c</ol>",
            "4. a\n9. b\n10. c",
        ),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    ]);
}

#[test]
fn a_formula_comes_once_as_the_tex_that_the_page_has() {
    let square = "<msup><mi>x</mi><mn>2</mn></msup>";
    let annotated = format!(
        "<math><semantics>{square}<annotation encoding='application/x-tex'>x^2</annotation></semantics></math>"
    );
    assert_converted(&[
        (
            r"<img alt='\frac{1}{n}\sum_i x_i' src='/f.png'>",
            r"$\frac{1}{n}\sum_i x_i$",
        ),
        (
            r"raw \(x_i \\ y_{j}\) and $a*b*c$",
            r"raw \(x_i \\ y_{j}\) and $a*b*c$",
        ),
        // KaTeX, as saved and as Linkwarden's sanitiser leaves it.
        (
            &format!("<span>{annotated}</span><span aria-hidden=true>x2</span>"),
            "$x^2$",
        ),
        (&format!("<math>{square}x^2</math>"), "$x^2$"),
        // Wikipedia, likewise.
        (
            &format!("<span>{annotated}</span><img aria-hidden=true alt='x^{{2}}'>"),
            "$x^2$",
        ),
        (
            r"<img aria-hidden=true alt='{\displaystyle x^{2}}'>",
            "$x^{2}$",
        ),
        ("<img alt='n' src='/media/math/render/svg/1'>", "$n$"),
        (
            "<p><script type='math/tex; mode=display'>a<b</script>",
            "$$a<b$$",
        ),
    ]);
}

#[test]
fn mathml_without_tex_keeps_its_structure() {
    for (mathml, tex) in [
        (
            "<mi>x</mi><mo>=</mo><mfrac><mrow><mi>a</mi><mo>+</mo><msup><mi>b</mi><mn>2</mn></msup></mrow>\
             <msqrt><mn>2</mn></msqrt></mfrac>",
            r"x=\frac{a+b^{2}}{\sqrt{2}}",
        ),
        (
            "<mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac>",
            r"{n \atop k}",
        ),
        (
            "<mroot><mn>8</mn><mn>3</mn></mroot><mn>1</mn><mn>2</mn>",
            r"\sqrt[3]{8}1 2",
        ),
        (
            "<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mover><mi>x</mi><mo>¯</mo></mover>",
            r"∑_{i}^{n}\overline{x}",
        ),
        (
            "<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>",
            "{}_{6}^{14}C",
        ),
        (
            "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mi>sin</mi></mtd></mtr></mtable>",
            r"\begin{matrix}1 & 2 \\ \operatorname{sin}\end{matrix}",
        ),
    ] {
        assert_eq!(
            converted(&format!("<math>{mathml}</math>")),
            format!("${tex}$")
        );
    }
}

#[test]
fn code_is_exact() {
    assert_converted(&[
        // Readability makes a paragraph of `<br><br>`, and of each line's `<div>`.
        (
            r#"<pre><code>import os<p>A_B = 2 * 3<br>    print("\n", [n])</p></code></pre>"#,
            "```\nimport os\n\nA_B = 2 * 3\n    print(\"\\n\", [n])\n```",
        ),
        (
            "<pre><p>if a:</p><p>\tb  </p></pre>",
            "```\nif a:\n\tb  \n```",
        ),
        (
            "<ul><li>Run<pre> a\n\n\n b</pre></ul>",
            "- Run\n\n```\n a\n\n\n b\n```",
        ),
        ("<pre>```\nx</pre>", "````\n```\nx\n````"),
        (
            r"Use <code>a\_b  *c*</code> or <code>`d`</code>",
            r"Use `a\_b  *c*` or `` `d` ``",
        ),
    ]);
}

#[test]
fn prose_gains_a_backslash_only_where_it_would_become_a_tag_or_a_link() {
    assert_converted(&[
        (
            r"snake_case, 2 * 3, a[0], C:\dir, ~5",
            r"snake_case, 2 * 3, a[0], C:\dir, ~5",
        ),
        (r"&lt;b> \&lt;i> [a](b)", r"\<b> \\\<i> [a\](b)"),
    ]);
}

/// Looking past the run again for each of them would take minutes.
#[test]
fn a_long_run_of_backslashes_is_read_once() {
    let run = "\\".repeat(200_000);
    assert!(converted(&run) == run);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_code_survives_in_any_surroundings(
        lines in prop::collection::vec("[ \ta1*_`\\\\<>&#|$\\[\\]()é-]{0,12}", 0..8),
        line_end in prop::sample::select(vec!["\n", "<br>", "</span>\n<span>"]),
        around in prop::sample::select(vec!["", "<ol><li>", "<blockquote>", "<table><tr><td>", "<b>", "<a href=/x>"]),
    ) {
        let escaped: Vec<_> = lines.iter().map(html_escape::encode_text).collect();
        let html = format!("{around}<pre><span>first{line_end}{}{line_end}last", escaped.join(line_end));
        let text = converted(&html);
        prop_assert!(text.contains(&format!("```\nfirst\n{}\nlast\n```", lines.join("\n"))), "{text}");
    }

    #[test]
    fn misnested_markup_loses_no_word_and_leaks_no_placeholder(
        tags in prop::collection::vec("</?(sup|sub|code|pre|math|mi|mfrac|msup|a|li|ol reversed|table|td|del|p|b)>", 0..24),
    ) {
        let html: String = tags.iter().zip(100..).map(|(tag, n)| format!("{tag}w{n} ")).collect();
        let text = converted(&html);
        prop_assert!((100..100 + tags.len()).all(|n| text.contains(&format!("w{n}"))), "{html} gave {text}");
        prop_assert!(!text.contains(['\u{fdd0}', '\u{fdd1}', '\u{fdd2}']), "{html}");
    }
}
