//! Finds the online network among another program's tensors, and puts its layers in order.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use candle_core::Tensor;

/// Words in the names of what a checkpoint holds beside its online network.
const SPARE_WORDS: [&str; 6] = ["tgt", "targ", "old", "adam", "optimizer", "optimiser"];

/// Every order of this many stretches can be tried in a moment.
const MOST_STRETCHES: usize = 8;

/// The order in which a format lists tensors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Listing {
    /// That of the module's source, which is nearly always that of its forward pass.
    AsDeclared,
    Alphabetical,
}

struct Layer {
    name: String,
    inputs: usize,
    outputs: usize,
    weight: Tensor,
    bias: Option<Tensor>,
}

/// Layers that are known to follow each other.
type Stretch<'a> = Vec<&'a Layer>;

/// The online network's tensors, named as in an `nn.Sequential` with a ReLU between the layers.
pub(super) fn find(mut tensors: Vec<(String, Tensor)>, listing: Listing) -> Result<BTreeMap<String, Tensor>> {
    if !tensors.iter().all(|(name, _)| is_spare(name)) {
        tensors.retain(|(name, _)| !is_spare(name));
    }
    let layers = linear_layers(&tensors)?;
    let mut order: Stretch = layers.iter().collect();
    if listing == Listing::Alphabetical || !is_chain(&order) {
        order = only_order(&layers)?;
    }
    let mut named = BTreeMap::new();
    for (index, layer) in order.into_iter().enumerate() {
        named.insert(format!("{}.weight", 2 * index), layer.weight.clone());
        named.extend(layer.bias.clone().map(|bias| (format!("{}.bias", 2 * index), bias)));
    }
    Ok(named)
}

/// Whether `name` is that of a target network or an optimiser, or of a part of one.
pub(super) fn is_spare(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("target") || name.split(['.', '_']).any(|word| SPARE_WORDS.contains(&word))
}

/// Pairs each weight with its bias, and refuses anything else.
fn linear_layers(tensors: &[(String, Tensor)]) -> Result<Vec<Layer>> {
    let by_parts: BTreeMap<_, _> = tensors.iter().map(|(name, tensor)| (layer_and_part(name), tensor)).collect();
    let mut layers = Vec::new();
    for (name, tensor) in tensors {
        let (layer, part) = layer_and_part(name);
        let weight_rank = by_parts.get(&(layer, "weight")).map(|weight| weight.rank());
        let name = name.escape_debug();
        match (part, tensor.dims(), weight_rank) {
            ("weight", &[outputs, inputs], _) => {
                let bias = by_parts.get(&(layer, "bias")).copied().cloned();
                layers.push(Layer { name: layer.into(), inputs, outputs, weight: tensor.clone(), bias });
            }
            ("bias", [_], Some(2)) => {}
            (_, _, Some(3..)) => {
                bail!("`{name}` is a convolution, and only linear layers with ReLU between them are supported")
            }
            _ => bail!("`{name}` is not part of a linear layer, and only those, with ReLU between them, are supported"),
        }
    }
    ensure!(!layers.is_empty(), "it holds no weights");
    Ok(layers)
}

fn layer_and_part(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

fn is_chain(layers: &[&Layer]) -> bool {
    layers.windows(2).all(|pair| pair[0].outputs == pair[1].inputs)
}

/// The one order that the layers' shapes, and the numbers in their names, allow.
fn only_order(layers: &[Layer]) -> Result<Stretch<'_>> {
    let advice = "number the layers in their names, as `nn.Sequential` does";
    let stretches = numbered_stretches(layers);
    ensure!(stretches.len() <= MOST_STRETCHES, "the order of its {} layers is ambiguous: {advice}", layers.len());
    let mut orders = Vec::new();
    complete(Vec::new(), &stretches, &mut orders);
    match &orders[..] {
        [order] => Ok(order.clone()),
        [] => {
            let describe =
                |layer: &Layer| format!("`{}` {} to {}", layer.name.escape_debug(), layer.inputs, layer.outputs);
            let shapes: Vec<_> = layers.iter().map(describe).collect();
            bail!("its layers do not form one chain, each feeding the next: {}", shapes.join(", "))
        }
        [one, other, ..] => {
            let parting = one.iter().zip(other).take_while(|(one, other)| one.name == other.name).count();
            let [one, other] = [one, other].map(|order| order[parting].name.escape_debug());
            bail!("the order of its layers is ambiguous, since `{one}` fits before `{other}` and after it: {advice}")
        }
    }
}

/// Layers whose names differ only in their numbers (`fc1`, `fc2`, `fc10`) follow each other, if their shapes agree.
fn numbered_stretches(layers: &[Layer]) -> Vec<Stretch<'_>> {
    let mut families = BTreeMap::<String, Stretch>::new();
    for layer in layers {
        families.entry(layer.name.replace(char::is_numeric, "")).or_default().push(layer);
    }
    let mut stretches = Vec::new();
    for mut family in families.into_values() {
        family.sort_by_cached_key(|layer| numbers_in(&layer.name));
        stretches.extend(family.chunk_by(|layer, next| layer.outputs == next.inputs).map(Vec::from));
    }
    stretches
}

fn numbers_in(name: &str) -> Vec<u64> {
    name.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// Adds to `orders` each chain that starts with `start` and goes through all of `rest`.
fn complete<'a>(start: Stretch<'a>, rest: &[Stretch<'a>], orders: &mut Vec<Stretch<'a>>) {
    if rest.is_empty() {
        return orders.push(start);
    }
    for (index, next) in rest.iter().enumerate() {
        let longer = [&start[..], next].concat();
        // A second order is proof enough of ambiguity.
        if orders.len() < 2 && is_chain(&longer) {
            complete(longer, &[&rest[..index], &rest[index + 1..]].concat(), orders);
        }
    }
}
