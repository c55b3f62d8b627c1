//! Tells the formats of model files apart, and reads the tensors of those that can be used.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, bail};
use candle_core::Device;
use safetensors::SafeTensors;
use zip::ZipArchive;
use zip::read::{ArchiveOffset, Config};

use super::layers::{self, Listing};
use super::pytorch;
use crate::network::Tensors;

/// Above a checkpoint of the largest network that the settings allow.
pub(crate) const LARGEST_FILE: u64 = 512 << 20;

/// The safetensors metadata entry that holds our header as JSON.
pub(crate) const HEADER_KEY: &str = "qcade";

const DAMAGED: &str = "it is cut off or damaged";

const KERAS: &str = "it is a Keras model: save the weights of its Dense layers with `safetensors.numpy.save_file`, \
    as `0.weight` (the first kernel, transposed), `0.bias`, `2.weight` and so on";

/// A file of ours gives the JSON of its header, and all its tensors. Another program's gives only its
/// online network, named as in an `nn.Sequential` (`0.weight`, `0.bias`, `2.weight`...), or its `table`.
pub(crate) fn read(bytes: &[u8]) -> Result<(Option<String>, Tensors)> {
    match bytes {
        [] => bail!("it is empty"),
        [_, _, _, _, _, _, _, _, b'{', ..] => read_safetensors(bytes),
        [b'P', b'K', ..] => Ok((None, read_zip(bytes)?)),
        [0x80, ..] => {
            bail!("it is a plain pickle, as PyTorch wrote before 1.6: load it in a newer PyTorch and save it again")
        }
        [0x89, b'H', b'D', b'F', ..] => bail!(KERAS),
        // A protocol buffer that opens with a small version number, and then a name or a graph.
        [0x08, 1..32, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a, ..] => bail!(
            "it is an ONNX model: save the network that it was exported from with `torch.save(model.state_dict(), ...)`"
        ),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            bail!("it is a Git LFS pointer, not the model: fetch that with `git lfs pull`")
        }
        _ => bail!("it is neither a safetensors file nor a PyTorch file"),
    }
}

fn read_safetensors(bytes: &[u8]) -> Result<(Option<String>, Tensors)> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|_| anyhow!(DAMAGED))?;
    let header = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY)).cloned();
    let tensors = candle_core::safetensors::load_buffer(bytes, &Device::Cpu).map_err(|_| anyhow!(DAMAGED))?;
    let mut tensors: Tensors = tensors.into_iter().collect();
    if header.is_some() {
        return Ok((header, tensors));
    }
    if let Some(table) = tensors.remove_entry("table") {
        return Ok((None, Tensors::from([table])));
    }
    Ok((None, layers::find(tensors.into_iter().collect(), Listing::Alphabetical)?))
}

fn read_zip(bytes: &[u8]) -> Result<Tensors> {
    // Left to guess where the archive starts, `zip` is misled by PyTorch's for some lengths of name.
    let config = Config { archive_offset: ArchiveOffset::Known(0) };
    let mut archive = ZipArchive::with_config(config, Cursor::new(bytes)).map_err(|_| anyhow!(DAMAGED))?;
    let part = |ending: &str| archive.file_names().flatten().find(|name| name.ends_with(ending)).map(String::from);
    if part("_stable_baselines3_version").is_some() {
        bail!("it is a Stable-Baselines3 archive: unzip it, and use the `policy.pth` inside");
    }
    if part(".weights.h5").is_some() {
        bail!(KERAS);
    }
    let pickle = part("/data.pkl").context("it is a zip archive that `torch.save` did not write: unzip it first")?;
    layers::find(pytorch::state_dict(&mut archive, &pickle, LARGEST_FILE)?, Listing::AsDeclared)
}
