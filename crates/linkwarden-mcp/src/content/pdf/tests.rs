use itertools::Itertools;
use proptest::{prelude::*, test_runner::RngSeed};

use super::{PdfError, pages};
use crate::content::pages::Pages;

/// `/H` and `/C` are Helvetica and Courier. `/J` and `/V` are Japanese, across and down, in UCS-2.
/// `/T` and `/S` are bitmap fonts without letter names, in ASCII order and out of it.
/// `/W` has Word's private `±` for `a`, and then three Hebrew letters.
fn fonts() -> String {
    let japanese = |encoding| {
        format!(
            "<< /Subtype /Type0 /BaseFont /Mincho /Encoding /UniJIS-UCS2-{encoding} /DescendantFonts [<< \
             /Subtype /CIDFontType0 /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>"
        )
    };
    let bitmap = |narrow: &[u8]| {
        let widths = (12..123).map(|code| if narrow.contains(&code) { 25 } else { 45 });
        let names = (12..123).map(|code| format!("/a{code}")).join("");
        format!(
            "<< /Subtype /Type3 /FontMatrix [1 0 0 1 0 0] /FirstChar 12 /LastChar 122 /Widths [{}] \
             /Encoding << /Differences [12 {names}] >> /CharProcs << >> >>",
            widths.format(" ")
        )
    };
    format!(
        "/H << /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> \
         /W << /Subtype /Type1 /BaseFont /SymbolMT /FirstChar 97 /Widths [500 500 500 500] \
         /Encoding << /Differences [97 /uniF0B1 /uni05D0 /uni05D1 /uni05D2] >> >> \
         /C << /Subtype /Type1 /BaseFont /Courier >> /J {} /V {} /T {} /S {}",
        japanese("H"),
        japanese("V"),
        bitmap(b"il.,"),
        bitmap(b"adenmw"),
    )
}

/// Reads a file with a page for each content stream, and with `entries` in each page's dictionary.
fn read(contents: &[&str], entries: &str) -> Result<Pages, PdfError> {
    let (mut kids, mut objects) = (String::new(), String::new());
    for (page, content) in (4..).step_by(2).zip(contents) {
        let (stream, length) = (page + 1, content.len());
        kids += &format!("{page} 0 R ");
        objects += &format!(
            "{page} 0 obj << /Type /Page /Parent 2 0 R /Contents {stream} 0 R {entries} >> endobj\n\
             {stream} 0 obj << /Length {length} >>\nstream\n{content}\nendstream endobj\n"
        );
    }
    let file = format!(
        "%PDF-1.5\n1 0 obj << /Type /Catalog /Pages 2 0 R /OCProperties << /D << /OFF [3 0 R] >> >> >> endobj\n\
         2 0 obj << /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 612 792] \
         /Resources << /Font << {} >> /XObject << /Stamp 99 0 R >> /Properties << /Hidden 3 0 R >> >> >> endobj\n\
         99 0 obj << /Subtype /Form /Length 44 >> stream\nBT /H 10 Tf 72 72 Td (Stamp) Tj ET /Stamp Do\nendstream endobj\n\
         3 0 obj << /Type /OCG /Name (Draft) >> endobj\n{objects}trailer << /Root 1 0 R >>\n%%EOF\n",
        contents.len(),
        fonts(),
    );
    pages(file.into_bytes(), |_| true)
}

fn text(content: &str) -> String {
    read(&[content], "").unwrap().read.remove(0).text
}

/// Draws `words` in 10-point Helvetica, `down` points below the top line.
fn at(x: usize, down: usize, words: &str) -> String {
    format!("BT /H 10 Tf {x} {} Td ({words}) Tj ET ", 720 - down)
}

fn ucs2(text: &str) -> String {
    format!("<{:04x}>", text.encode_utf16().format(""))
}

#[test]
fn a_bitmap_font_without_letter_names_is_read_by_its_codes() {
    let content =
        r"BT /T 0.12 Tf 72 720 Td [(We) -30000 (\014nd) -30000 (150) -30000 (million.)] TJ ET";
    let pages = read(&[content], "").unwrap();
    assert_eq!(pages.read[0].text, "We find 150 million.");
    assert!(pages.gaps().unwrap().contains("may be wrong, on page 1"));
}

#[test]
fn every_page_with_an_unread_character_is_named() {
    let good = at(72, 0, &"plain words ".repeat(8));
    let scrambled = "BT /S 0.12 Tf 72 600 Td (x) Tj ET";
    let flawed = format!("{good}{scrambled}");
    let pages = read(&[&flawed, &flawed, &good, &flawed], "").unwrap();
    assert_eq!(
        pages.gaps().unwrap(),
        "unread characters (\u{fffd}) on pages 1-2, 4"
    );
    assert!(pages.joined().0.contains("[Page 4, not read in full]"));
    assert_eq!(read(&[scrambled], "").unwrap_err(), PdfError::Undecodable);
}

#[test]
fn columns_are_read_one_by_one_however_they_are_drawn() {
    let line = |column: usize, row: usize| format!("words of column {column} on line {row}");
    let draw = |(column, row)| at(72 + 160 * column, 30 + 12 * row, &line(column, row));
    let down: String = (0..3).cartesian_product(0..6).map(draw).collect();
    let across: String = (0..6)
        .cartesian_product(0..3)
        .map(|(row, column)| draw((column, row)))
        .collect();
    let title = "A title that is long enough to reach over the gutter between the first columns, and the next one";
    let columns = (0..3).map(|column| (0..6).map(|row| line(column, row)).join("\n"));
    let expected = format!("{title}\n\n{}\n\n7", columns.format("\n\n"));
    for body in [down, across] {
        assert_eq!(
            text(&format!("{}{body}{}", at(500, 600, "7"), at(72, 0, title))),
            expected
        );
    }
}

#[test]
fn an_index_is_read_down_its_columns() {
    let entry = |n: usize| format!("term, {n}");
    let content: String = (0..12)
        .map(|n| at(72 + n / 6 * 200, n % 6 * 12, &entry(n)))
        .collect();
    assert_eq!(
        text(&content).replace("\n\n", "\n"),
        (0..12).map(entry).join("\n")
    );
}

#[test]
fn a_page_of_renumbered_fonts_invents_no_text() {
    let junk = "BT /S 0.12 Tf 72 600 Td (abcdefghijklmnop) Tj /T 0.12 Tf (qrs) Tj ET";
    assert_eq!(text(&(at(72, 0, "Title") + junk)), "Title\n\u{fffd}");
}

#[test]
fn a_row_is_on_one_line_even_if_its_cells_wrap() {
    let wrapped = [
        (72, 0, "Harbour"),
        (72, 12, "dues"),
        (200, 0, "40"),
        (72, 30, "Fuel"),
        (200, 30, "25"),
    ];
    let centred = [
        (72, 0, "Harbour"),
        (72, 12, "dues"),
        (200, 6, "40"),
        (72, 30, "Fuel"),
        (200, 30, "25"),
    ];
    for cells in [wrapped, centred] {
        let content: String = cells
            .iter()
            .map(|&(x, down, cell)| at(x, down, cell))
            .collect();
        assert_eq!(
            text(&content).replace("\n\n", "\n"),
            "Harbour dues\t40\nFuel\t25"
        );
    }
    let beside_a_tall_cell = [
        (20, 7, "All"),
        (72, 0, "Oslo"),
        (200, 0, "open"),
        (72, 14, "Bergen"),
        (200, 14, "shut"),
    ];
    let read = text(
        &beside_a_tall_cell
            .map(|(x, down, cell)| at(x, down, cell))
            .concat(),
    );
    assert!(
        read.contains("Oslo\topen") && read.contains("Bergen\tshut"),
        "{read}"
    );
}

#[test]
fn a_row_stays_whole_when_all_its_cells_wrap() {
    let cells = [
        (72, 0, "Harbour"),
        (72, 12, "dues"),
        (200, 0, "Paid quar-"),
        (200, 12, "terly"),
        (320, 0, "By the"),
        (320, 12, "owner of"),
        (320, 24, "the boat"),
        (72, 40, "Fuel"),
        (200, 40, "Cash"),
        (320, 40, "By the"),
        (320, 52, "crew"),
    ];
    let read = text(&cells.map(|(x, down, cell)| at(x, down, cell)).concat());
    assert_eq!(
        read.replace("\n\n", "\n"),
        "Harbour dues\tPaid quarterly\tBy the owner of the boat\nFuel\tCash\tBy the crew"
    );
}

#[test]
fn a_centred_cell_joins_a_tall_one_but_not_rows_with_empty_cells() {
    let row = |first: [&str; 3]| {
        text(
            &[
                at(72, 0, first[0]),
                at(72, 12, first[1]),
                at(72, 24, first[2]),
                at(200, 12, "40"),
            ]
            .concat(),
        )
    };
    assert_eq!(
        row(["Dues for", "the use of", "the quay"]),
        "Dues for the use of the quay\t40"
    );
    let by_row = [
        at(72, 0, "Fuel"),
        at(72, 12, "Dues"),
        at(200, 12, "40"),
        at(72, 24, "Water"),
    ];
    assert_eq!(text(&by_row.concat()), "Fuel\nDues\t40\nWater");
}

#[test]
fn a_table_with_long_chinese_labels_is_not_taken_for_columns() {
    let label = "潮の満ち引きは月の力による";
    let rows = (0..6).map(|row| {
        let cell = |x, text: &str| {
            format!(
                "BT /J 10 Tf {x} {} Td {} Tj ET ",
                720 - 16 * row,
                ucs2(text)
            )
        };
        cell(72, label)
            + &if row < 2 {
                cell(250, label)
            } else {
                at(250, 16 * row, "4.5")
            }
    });
    let read = text(&rows.collect::<String>());
    assert!(
        read.lines()
            .all(|line| line.starts_with(label) && line.contains('\t')),
        "{read}"
    );
}

#[test]
fn vertical_text_is_read_down_and_from_the_right() {
    let columns = ["潮の満ち引き", "月の力による"];
    let (mut in_a_vertical_font, mut one_by_one) = (String::new(), String::new());
    for (x, column) in [300, 288].into_iter().zip(columns) {
        in_a_vertical_font += &format!("BT /V 10 Tf {x} 720 Td {} Tj ET ", ucs2(column));
        let characters = column.chars().map(|c| ucs2(&c.to_string())).join(" Tj T* ");
        one_by_one += &format!("BT /J 10 Tf 10 TL {x} 720 Td {characters} Tj ET ");
    }
    for content in [in_a_vertical_font, one_by_one] {
        assert_eq!(text(&content), columns.join("\n"));
    }
}

#[test]
fn words_are_whole() {
    for (content, expected) in [
        (
            r"1.6 Tc [(PR) -30 (OC\310) -40 (S) -300 (VERBAL)] TJ",
            "PROCÈS VERBAL",
        ),
        (r"[(caf) -100 (\264) 433 (e au lait)] TJ", "café au lait"),
        ("(2016) Tj 14 0 Td (1074935) Tj", "2016 1074935"),
        ("(Bold) Tj 0.3 0 Td (Bold) Tj", "Bold"),
        (
            "12 TL (an inter-) Tj (national and well-) ' (known port, as well) '",
            "an international\nand well-known\nport, as well",
        ),
        (
            "(10) Tj /H 7 Tf 4 Ts (6) Tj /H 10 Tf 0 Ts ( of H) Tj /H 7 Tf -2 Ts (2) Tj /H 10 Tf 0 Ts (O) Tj",
            "10^6 of H_{2}O",
        ),
        (
            "(48) Tj /H 6 Tf 3 Ts (1) Tj /H 10 Tf 0 Ts (/) Tj /H 6 Tf (2) Tj /H 10 Tf ( cents) Tj",
            "48 1/2 cents",
        ),
        ("0 1 -1 0 300 300 Tm (on its side) Tj", "on its side"),
        (
            "/Span << /ActualText (fi) >> BDC (X) Tj EMC (sh) Tj /OC /Hidden BDC ( draft) Tj EMC",
            "fish",
        ),
        (
            "(a b) Tj /Span << /ActualText <feff0338003d> >> BDC (=) Tj EMC /S 0.12 Tf (abc) Tj",
            "a b≠\u{fffd}",
        ),
        ("(5) Tj /W 10 Tf (a) Tj /H 10 Tf (2) Tj", "5±2"),
        ("(12 ) Tj /W 10 Tf (dcb) Tj", "אבג 12"),
        (
            "/C 10 Tf (if a:) Tj 24 -12 Td (b = 1) Tj",
            "if a:\n    b = 1",
        ),
    ] {
        assert_eq!(
            text(&format!("BT /H 10 Tf 72 720 Td {content} ET")),
            expected
        );
    }
}

#[test]
fn a_form_that_holds_itself_is_read_once() {
    let pages = read(&["/Stamp Do"], "").unwrap();
    assert_eq!((pages.read[0].text.as_str(), pages.gaps()), ("Stamp", None));
}

#[test]
fn a_field_gives_its_value_unless_that_is_a_password() {
    let fields = "/Annots [<< /V (Ada) /Rect [120 715 200 731] >> << /V (secret) /Ff 8192 /Rect [120 600 200 616] >>]";
    assert_eq!(
        read(&[&at(72, 0, "Name")], fields).unwrap().read[0].text,
        "Name\tAda"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn a_table_reads_row_by_row_in_any_order_of_drawing(
        order in prop_oneof![Just((0..20).collect_vec()), Just((0..20).collect_vec()).prop_shuffle()],
    ) {
        let cell = |column: usize, row: usize| format!("{}{row}", ["Port ", "4.", "1", "Berth "][column]);
        let content: String = (order.iter().map(|index| (index / 5, index % 5)))
            .map(|(column, row)| at(72 + 90 * column, 12 * row, &cell(column, row)))
            .collect();
        let rows = (0..5).map(|row| (0..4).map(|column| cell(column, row)).join("\t"));
        prop_assert_eq!(text(&content), rows.format("\n").to_string());
    }

    #[test]
    fn no_layout_loses_or_doubles_a_word(
        places in prop::collection::btree_set((0..8_usize, 0..60_usize), 1..120),
        seed in any::<u64>(),
    ) {
        let mut drawn: Vec<String> = (places.iter().zip(100..))
            .map(|(&(column, row), n)| at(20 + 70 * column + row % 3 * 9, 7 * row, &format!("word{n}")))
            .collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut drawn);
        let read = text(&drawn.concat());
        let words: Vec<&str> = read.split_whitespace().sorted().collect();
        prop_assert_eq!(words, (100..100 + places.len()).map(|n| format!("word{n}")).collect_vec());
    }

    #[test]
    fn odd_instructions_spare_the_text_before_them(
        instructions in prop::collection::vec(
            "((-?[0-9]{1,2}|0|99999999999999999999|\\(ab-\\)|<30e6>|/[HJVTX]|\\[\\(a\\) -9000 \\(b\\)\\]) ){0,6}\
             (Tf|Tj|TJ|Tm|Td|TD|T\\*|Tc|Tw|Tz|Ts|cm|q|Q|BT|ET|BDC|EMC|Do|'|\")",
            0..60,
        ),
    ) {
        let content = format!("{} BT {}", at(300, 300, "Kept"), instructions.join(" "));
        prop_assert!(text(&content).contains("Kept"));
    }
}
