//! Model files: PyTorch's, ours, and damaged ones.

use std::io::{Cursor, Read, Write};

use proptest::prelude::*;
use qcade::games::snake::Snake;
use qcade::prelude::*;
use qcade::training::{Model, Request, Setup};
use serde_json::Value;

use crate::product::{cases, fixture};

fn numbers(json: &Value) -> Vec<f32> {
    serde_json::from_value(json.clone()).unwrap()
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

#[test]
fn pytorch_files_give_pytorchs_outputs_and_pick_the_tutorials_inputs() {
    let expected: Value = serde_json::from_slice(&read("pytorch/outputs.json")).unwrap();
    let files = expected["outputs"].as_object().unwrap();
    assert_eq!(files.len(), 19);
    for (name, outputs) in files {
        let request = Request { model: Some(fixture(&format!("pytorch/{name}"))), ..Request::default() };
        let setup = Setup::new(Cabinet::of::<Snake>(), &request).unwrap();
        assert_eq!(setup.config().get("sensors").as_str(), Some("tutorial"));
        let ours = setup.values().of(&numbers(&expected["rows"]));
        assert!(ours.len() == 12 && ours.iter().zip(numbers(outputs)).all(|(a, b)| (a - b).abs() < 1e-5), "{name}");
    }
}

#[test]
fn a_pytorch_file_loads_whatever_the_length_of_its_name() {
    let outputs = |bytes: &[u8], name: &str| Model::from_bytes(bytes, name).unwrap().values().of(&[1.0; 11]);
    let expected = outputs(&read("pytorch/unbiased.pth"), "unbiased.pth");
    let mut files = zip::ZipArchive::new(Cursor::new(read("pytorch/name-lengths.zip"))).unwrap();
    for length in 1..=100 {
        let name = format!("{}.pth", "a".repeat(length));
        let mut bytes = Vec::new();
        files.by_name(&name).unwrap().read_to_end(&mut bytes).unwrap();
        assert_eq!(outputs(&bytes, &name), expected);
    }
}

#[test]
fn a_file_that_cannot_be_used_gets_one_sentence_that_says_why() {
    let (plain, ours) = (read("pytorch/plain.pth"), read("run-v1/best.safetensors"));
    let mut newer = ours.clone();
    let version = ours.windows(9).position(|text| text == br#"format\":"#).unwrap() + 9;
    newer[version] = b'9';
    let mut not_finite = ours.clone();
    not_finite.splice(ours.len() - 4.., f32::NAN.to_le_bytes());
    let files = [
        (read("pytorch/other-inputs.pth"), "takes 12 inputs"),
        (read("pytorch/convolution.pth"), "is a convolution"),
        (read("pytorch/convolution.safetensors"), "is a convolution"),
        (read("pytorch/duelling.pth"), "do not form one chain, each feeding the next: `body` 11 to 4, `value` 4 to 1"),
        (read("pytorch/ambiguous.safetensors"), "ambiguous, since `x` fits before `y` and after it"),
        (read("pytorch/sb3.zip"), "Stable-Baselines3 archive: unzip it, and use the `policy.pth`"),
        (read("pytorch/model.onnx"), "ONNX model: save"),
        (read("pytorch/model.keras"), "Keras model: save"),
        (read("pytorch/model.h5"), "Keras model: save"),
        (read("pytorch/name-lengths.zip"), "unzip it first"),
        (read("pytorch/norm.pth"), "not part of a linear layer"),
        (read("pytorch/module.pth"), "whole pickled module"),
        (read("pytorch/old.pth"), "before 1.6"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n".to_vec(), "Git LFS pointer"),
        (plain[..plain.len() / 2].to_vec(), "cut off"),
        (ours[..ours.len() - 1].to_vec(), "cut off"),
        (newer, "newer release"),
        (not_finite, "not finite"),
        (b"<!DOCTYPE html><html>".to_vec(), "neither"),
        (Vec::new(), "empty"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("their.pth");
    let refusal = || {
        format!(
            "{:#}",
            Setup::new(Cabinet::of::<Snake>(), &Request { model: Some(path.clone()), ..Request::default() })
                .err()
                .unwrap()
        )
    };
    for (bytes, reason) in files {
        std::fs::write(&path, bytes).unwrap();
        let message = refusal();
        assert!(message.contains(reason) && message.contains("their.pth") && !message.contains('\n'), "{message}");
    }
    std::fs::File::create(&path).unwrap().set_len(1 << 30).unwrap();
    assert!(refusal().contains("over the limit"));
}

fn damage(mut bytes: Vec<u8>, changes: &[(prop::sample::Index, u8)]) -> Vec<u8> {
    for (place, byte) in changes {
        *place.get_mut(&mut bytes) = *byte;
    }
    bytes
}

/// Damage inside the pickle, under a checksum that is right for it.
fn repack(bytes: Vec<u8>, changes: &[(prop::sample::Index, u8)]) -> Vec<u8> {
    let (mut archive, mut packed) =
        (zip::ZipArchive::new(Cursor::new(bytes)).unwrap(), zip::ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..archive.len() {
        let (mut file, mut contents) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut contents).unwrap();
        let name = file.name().unwrap().into_owned();
        packed.start_file(&name, zip::write::SimpleFileOptions::default()).unwrap();
        packed.write_all(&if name.ends_with(".pkl") { damage(contents, changes) } else { contents }).unwrap();
    }
    packed.finish().unwrap().into_inner()
}

proptest! {
    #![proptest_config(cases(3000))]

    #[test]
    fn a_damaged_model_is_refused_or_usable_and_never_panics(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let (theirs, ours) = (read("pytorch/checkpoint.pth"), read("run-v1/checkpoint.safetensors"));
        let digits: Vec<_> = changes.iter().map(|&(place, byte)| (place, b'0' + byte % 10)).collect();
        for bytes in [damage(theirs.clone(), &changes), repack(theirs, &changes), damage(ours.clone(), &changes), damage(ours, &digits)] {
            if let Ok(model) = Model::from_bytes(&bytes, "it") {
                let values = model.values();
                prop_assert_eq!(values.of(&vec![1.0; values.sensors()]).len(), values.actions());
            }
        }
    }
}
