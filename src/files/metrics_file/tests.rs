//! The file as we write it, and as spreadsheets save it.

use super::*;

const PLAIN: &str = "\
steps,games,updates,score,mean,evaluation,loss,exploration,learning_rate,changed,strength,total_reward
256,0,4,,,,0.006,0.5,0.003,,,
16000000,1200,5,7,1.125,2.0,1e-7,0.25,0.003,discount hidden,1500.5,-3.5
";

fn rewritten(file: impl AsRef<[u8]>) -> (Vec<u8>, bool) {
    let sheet = read(file.as_ref()).unwrap();
    (write(&sheet.rows, &sheet.additions).unwrap(), sheet.is_whole)
}

#[test]
fn each_field_is_read_from_its_column_and_written_back() {
    let expected = Row {
        steps: 16_000_000,
        games: 1200,
        updates: 5,
        score: Some(7),
        mean: Some(1.125),
        evaluation: Some(2.0),
        loss: Some(1e-7),
        exploration: 0.25,
        learning_rate: 0.003,
        changed: "discount hidden".into(),
        strength: Some(1500.5),
        total_reward: Some(-3.5),
    };
    assert_eq!(read(PLAIN.as_bytes()).unwrap().rows[1], expected);
    assert_eq!(rewritten(PLAIN), (PLAIN.into(), true));
}

#[test]
fn a_file_from_the_first_release_gains_two_empty_columns() {
    let old = include_str!("../../../tests/fixtures/run-v1/metrics.csv");
    let new = old.replace('\n', ",,\n").replacen(",,\n", ",strength,total_reward\n", 1);
    assert_eq!(rewritten(old), (new.into(), true));
    assert!(read(b"").unwrap().rows.is_empty());
}

#[test]
fn what_spreadsheets_save_gives_the_same_rows() {
    let german = PLAIN.replace(',', ";").replace('.', ",");
    let lines: Vec<_> = PLAIN.lines().collect();
    let mirrored = lines.iter().map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n");
    let files = [
        german.clone(),
        german.replace("16000000", "16.000.000").replace("1200", "1.200").replace("1500", "1.500"),
        german.replace("16000000", "16\u{a0}000\u{a0}000").replace("0,25", "25 %"),
        german.replace("16000000", "1,6E+07") + ";;;;;;;;;;;\n",
        PLAIN.replace(',', ";"),
        PLAIN.replace(',', "\t"),
        PLAIN.replace("16000000", "1.6E+07").replace("1200", "\"1,200\"").replace(",7,", ",7.00,"),
        format!("\u{feff}{}\r\n", PLAIN.replace('\n', ",,\r\n")),
        PLAIN.replace("steps,games", " Steps , GAMES"),
        [lines[0], lines[2], "", lines[1]].join("\n"),
        mirrored.collect(),
    ];
    for file in files {
        assert_eq!(rewritten(&file), (PLAIN.into(), true), "{file}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{german}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rewritten(utf16), (PLAIN.into(), true));
}

#[test]
fn added_columns_keep_their_bytes_and_their_rows_as_the_run_goes_on() {
    let mut sheet = read(b"note;steps;games\ncaf\xe9, 1,5;20;2;no heading\n 007 ;10;1\n").unwrap();
    sheet.rows.push(Row { steps: 30, ..Row::default() });
    let file = write(&sheet.rows, &sheet.additions).unwrap();
    let lines: Vec<_> = file.split(|&byte| byte == b'\n').collect();
    assert!(sheet.is_whole && lines[0].ends_with(b",total_reward,note,"));
    assert_eq!(lines[1], b"10,1,0,,,,,0.0,0.0,,,, 007 ,");
    assert_eq!(lines[2], b"20,2,0,,,,,0.0,0.0,,,,\"caf\xe9, 1,5\",no heading");
    assert_eq!(lines[3], b"30,0,0,,,,,0.0,0.0,,,,,");
    assert_eq!(rewritten(&file), (file.clone(), true));
    assert!(rewritten("\u{feff}steps,備註\n1,好\n").0.starts_with("\u{feff}steps".as_bytes()));
}

#[test]
fn a_file_with_more_than_can_be_written_back_is_read_but_is_not_whole() {
    let titled = format!("My best run\n\n{PLAIN}");
    let totalled = format!("{PLAIN}Total,1200,9\n");
    let remarked = PLAIN.replace("256,0,4,", "256,0,4,none yet");
    for file in [titled, totalled, remarked] {
        assert_eq!(rewritten(&file), (PLAIN.into(), false), "{file}");
    }
}

#[test]
fn rows_whose_steps_were_rounded_to_one_number_all_stay() {
    let sheet = read(b"steps,games\n1.6E+07,8\n1.6E+07,9\n").unwrap();
    let counters: Vec<_> = sheet.rows.iter().map(|row| (row.steps, row.games)).collect();
    assert_eq!(counters, [(16_000_000, 8), (16_000_001, 9)]);
}

#[test]
fn another_table_is_refused() {
    let error = read(b"name,price\ntea,3\n").err().unwrap();
    assert!(error.to_string().contains("no column headed `steps`"));
}
