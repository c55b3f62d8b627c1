//! Reads the state dict out of a file that `torch.save` wrote.
//!
//! candle unpickles it, without running any Python. The tensors are found here, because candle's
//! own search loses the layers' order and trusts the sizes that a file claims.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use candle_core::pickle::{Object, OpCode, Stack};
use candle_core::{DType, Device, Tensor};
use zip::ZipArchive;

use super::layers::is_spare;

const DAMAGED: &str = "it is cut off or damaged";

/// Pickle instructions allowed, enough for a checkpoint with a long history of scores.
const LONGEST_PICKLE: u64 = 16 << 20;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;
type Entries = Vec<(Object, Object)>;

/// The tensors of the state dict in the part `pickle`, in their order. They may take up `limit` bytes.
pub(super) fn state_dict(archive: &mut Archive, pickle: &str, limit: u64) -> Result<Vec<(String, Tensor)>> {
    let root = unpickle(&entry(archive, pickle, LONGEST_PICKLE)?)?;
    ensure!(
        matches!(root, Object::Dict(_) | Object::List(_) | Object::Tuple(_)),
        "it holds a whole pickled module or another Python object: save `model.state_dict()` instead"
    );
    let state = find_state_dict(&root).context("it holds no weights: save `model.state_dict()`")?;

    let mut tensors = Vec::new();
    let mut room = limit as usize / size_of::<f32>();
    for (name, saved) in named_tensors(state) {
        let count = saved.shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side));
        room = count.and_then(|count| room.checked_sub(count)).context("its layers are too large")?;
        let storage = entry(archive, &format!("{}/{}", pickle.trim_end_matches(".pkl"), saved.storage), limit)?;
        tensors.push((name.into(), saved.load(&storage)?));
    }
    Ok(tensors)
}

fn entry(archive: &mut Archive, name: &str, limit: u64) -> Result<Vec<u8>> {
    let file = archive.by_name(name).map_err(|_| anyhow!(DAMAGED))?;
    ensure!(
        file.size() <= limit,
        "its part `{name}` is over the limit of {} MB: save `model.state_dict()` alone",
        limit >> 20
    );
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
            // candle fills only plain lists and dictionaries. For a deque or the like, it takes the items
            // off the stack and then objects. No weights are kept in those, so the rest is still of use.
            [code, ..] if is_filling(code) => {
                drop(stack.read(&mut rest));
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

fn is_filling(code: u8) -> bool {
    matches!(code.try_into(), Ok(OpCode::Append | OpCode::Appends | OpCode::SetItem | OpCode::SetItems))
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
    let entries = match object {
        Object::Dict(entries) => entries,
        Object::List(items) | Object::Tuple(items) => return items.iter().find_map(find_state_dict),
        _ => return None,
    };
    if named_tensors(entries).any(|(name, _)| name.rsplit('.').next() == Some("weight")) {
        return Some(entries);
    }
    let mut inner: Vec<_> = in_order(entries).collect();
    inner.sort_by_key(|(name, _)| is_spare(name));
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

    /// Picks the tensor's numbers out of the `bytes` of its storage.
    fn load(&self, bytes: &[u8]) -> Result<Tensor> {
        let dtype = match self.class {
            "FloatStorage" => DType::F32,
            "DoubleStorage" => DType::F64,
            "HalfStorage" => DType::F16,
            "BFloat16Storage" => DType::BF16,
            // As batch normalisation's counter is. It is read so that its layer can be refused by name.
            "LongStorage" => DType::I64,
            other => bail!("its weights are a {other}, not floating-point numbers"),
        };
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
        Ok(Tensor::from_vec(numbers.context(DAMAGED)?, &self.shape[..], &Device::Cpu)?.to_dtype(dtype)?)
    }
}
