//! Reads the linear layers out of a file that `torch.save` wrote.
//!
//! candle unpickles it, without running any Python. The tensors are found here, because candle's
//! own search loses the layers' order and trusts the sizes that a file claims.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use candle_core::pickle::{Object, OpCode, Stack};
use candle_core::{DType, Device, Tensor};
use zip::ZipArchive;

use super::model::{LARGEST_FILE, Tensors};

const DAMAGED: &str = "it is cut off or damaged";

/// Pickle instructions allowed, enough for a checkpoint with a long history of scores.
const LONGEST_PICKLE: u64 = 16 << 20;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;
type Entries = Vec<(Object, Object)>;

/// The file's layers in their order, under the names of an `nn.Sequential`.
pub(super) fn read(bytes: &[u8]) -> Result<Tensors> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| anyhow!(DAMAGED))?;
    let pickle = archive.file_names().flatten().find(|name| name.ends_with("/data.pkl"));
    let pickle = pickle.context("it is a zip archive that `torch.save` did not write")?.into_owned();
    let folder = pickle.trim_end_matches(".pkl");
    let root = unpickle(&entry(&mut archive, &pickle, LONGEST_PICKLE)?)?;
    ensure!(
        matches!(root, Object::Dict(_)),
        "it holds a whole pickled module or another Python object: save `model.state_dict()` instead"
    );
    let state = find_state_dict(&root).context("it holds no weights: save `model.state_dict()`")?;

    let (mut tensors, mut layers, mut room) = (Tensors::new(), Vec::<&str>::new(), LARGEST_FILE as usize / 4);
    for (name, saved) in named_tensors(state) {
        let (layer, part) = name.rsplit_once('.').unwrap_or(("", name));
        match (part, saved.shape.len()) {
            ("weight", 2) => layers.push(layer),
            ("bias", 1) if layers.last() == Some(&layer) => {}
            ("weight", 3..) => {
                bail!("`{name}` is a convolution, and only linear layers with ReLU between them are supported")
            }
            _ => bail!("`{name}` is not part of a linear layer, and only those, with ReLU between them, are supported"),
        }
        let count = saved.shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side));
        room = count.and_then(|count| room.checked_sub(count)).context("its layers are too large")?;
        tensors.insert(format!("{}.{part}", 2 * (layers.len() - 1)), saved.load(&mut archive, folder)?);
    }
    Ok(tensors)
}

fn entry(archive: &mut Archive, name: &str, limit: u64) -> Result<Vec<u8>> {
    let file = archive.by_name(name).map_err(|_| anyhow!(DAMAGED))?;
    ensure!(file.size() <= limit, "its part `{name}` is over the limit of {} MB", limit >> 20);
    let mut bytes = Vec::new();
    // Reading to the end also checks the part's checksum.
    file.take(limit).read_to_end(&mut bytes).map_err(|_| anyhow!(DAMAGED))?;
    Ok(bytes)
}

fn unpickle(mut rest: &[u8]) -> Result<Object> {
    let mut stack = Stack::empty();
    loop {
        match *rest {
            // candle allocates a string's claimed length before it reads it.
            [code, a, b, c, d, ..] if code == OpCode::BinUnicode as u8 => {
                ensure!(u32::from_le_bytes([a, b, c, d]) as usize <= rest.len(), DAMAGED);
            }
            // candle overflows on integers wider than 64 bits, as random states are. None matters here.
            [code, length @ 9..=255, ..] if code == OpCode::Long1 as u8 => {
                rest = rest.get(2 + usize::from(length)..).context(DAMAGED)?;
                stack.read(&mut &[OpCode::None as u8][..])?;
                continue;
            }
            _ => {}
        }
        let unreadable = |_| {
            anyhow!(
                "it holds Python objects that cannot be read here: save `model.state_dict()` with the default protocol"
            )
        };
        if stack.read(&mut rest).map_err(unreadable)? {
            return stack.finalize().map_err(unreadable);
        }
    }
}

/// A dictionary's entries in the order in which they were saved. candle reverses them.
fn in_order(entries: &Entries) -> impl Iterator<Item = (&str, &Object)> {
    entries.iter().rev().filter_map(|(key, value)| match key {
        Object::Unicode(name) => Some((name.as_str(), value)),
        _ => None,
    })
}

fn named_tensors(entries: &Entries) -> impl Iterator<Item = (&str, Saved<'_>)> {
    in_order(entries).filter_map(|(name, value)| Some((name, Saved::parse(value)?)))
}

/// The first dictionary of weights, at the top or inside a checkpoint, where a target network's
/// comes last.
fn find_state_dict(object: &Object) -> Option<&Entries> {
    let Object::Dict(entries) = object else { return None };
    if named_tensors(entries).any(|(name, _)| name.rsplit('.').next() == Some("weight")) {
        return Some(entries);
    }
    let mut inner: Vec<_> = in_order(entries).collect();
    inner.sort_by_key(|(name, _)| name.contains("target"));
    inner.into_iter().find_map(|(_, value)| find_state_dict(value))
}

/// A tensor as pickled: a view into one of the archive's storages.
struct Saved<'a> {
    class: &'a str,
    storage: &'a str,
    offset: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
}

impl<'a> Saved<'a> {
    fn parse(object: &'a Object) -> Option<Self> {
        let Object::Reduce { callable, args } = object else { return None };
        let (Object::Class { class_name, .. }, Object::Tuple(args)) = (&**callable, &**args) else { return None };
        match (class_name.as_str(), &args[..]) {
            ("_rebuild_parameter", [tensor, ..]) => Self::parse(tensor),
            ("_rebuild_tensor_v2", [Object::PersistentLoad(id), offset, shape, strides, ..]) => {
                let Object::Tuple(id) = &**id else { return None };
                let [_, Object::Class { class_name: class, .. }, Object::Unicode(storage), ..] = &id[..] else {
                    return None;
                };
                let (shape, strides) = (shape.clone().try_into().ok()?, strides.clone().try_into().ok()?);
                Some(Self { class, storage, offset: offset.clone().try_into().ok()?, shape, strides })
            }
            _ => None,
        }
    }

    fn load(&self, archive: &mut Archive, folder: &str) -> Result<Tensor> {
        let dtype = match self.class {
            "FloatStorage" => DType::F32,
            "DoubleStorage" => DType::F64,
            "HalfStorage" => DType::F16,
            "BFloat16Storage" => DType::BF16,
            other => bail!("its weights are a {other}, not floating-point numbers"),
        };
        let bytes = entry(archive, &format!("{folder}/{}", self.storage), LARGEST_FILE)?;
        let length = bytes.len() / dtype.size_in_bytes();
        ensure!(length > 0 && self.shape.len() == self.strides.len() && !self.shape.contains(&0), DAMAGED);
        let storage =
            Tensor::from_raw_buffer(&bytes[..length * dtype.size_in_bytes()], dtype, &[length], &Device::Cpu)?;
        let storage = storage.to_dtype(DType::F32)?.to_vec1::<f32>()?;

        let places = self.shape.iter().zip(&self.strides).fold(vec![self.offset], |places, (&side, &stride)| {
            let along = |place: usize| (0..side).map(move |index| place.saturating_add(index.saturating_mul(stride)));
            places.into_iter().flat_map(along).collect()
        });
        let numbers: Option<Vec<f32>> = places.into_iter().map(|place| storage.get(place).copied()).collect();
        Ok(Tensor::from_vec(numbers.context(DAMAGED)?, &self.shape[..], &Device::Cpu)?)
    }
}
