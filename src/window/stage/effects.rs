//! Sparks, for a little feedback on eating and hits.

use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use super::view::StageView;
use crate::window::look::{Draw, place};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Disc>().add_message::<Burst>().add_systems(Update, (spawn_sparks, fly).chain().after(Draw));
}

const SPARKS: usize = 9;
const SECONDS: f32 = 0.35;

/// Throws a ring of sparks.
#[derive(Message)]
pub struct Burst {
    /// Where, in the field's units.
    pub at: Vec2,
    /// Their colour.
    pub color: Color,
}

/// A white disc, for round sprites.
#[derive(Resource)]
pub struct Disc(pub Handle<Image>);

impl FromWorld for Disc {
    fn from_world(world: &mut World) -> Self {
        const SIDE: u32 = 48;
        let radius = SIDE as f32 / 2.0;
        let pixels = (0..SIDE * SIDE).flat_map(|pixel| {
            let distance = (UVec2::new(pixel % SIDE, pixel / SIDE).as_vec2() + 0.5 - radius).length();
            [255, 255, 255, (((radius - distance) / 2.0).clamp(0.0, 1.0) * 255.0) as u8]
        });
        let size = Extent3d { width: SIDE, height: SIDE, ..default() };
        let image = Image::new(
            size,
            TextureDimension::D2,
            pixels.collect(),
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::default(),
        );
        Self(world.resource_mut::<Assets<Image>>().add(image))
    }
}

#[derive(Component)]
pub struct Spark {
    origin: Vec2,
    direction: Vec2,
    /// From 0 to 1.
    age: f32,
}

fn spawn_sparks(mut bursts: MessageReader<Burst>, disc: Res<Disc>, mut commands: Commands) {
    for burst in bursts.read() {
        for index in 0..SPARKS {
            let spark =
                Spark { origin: burst.at, direction: Vec2::from_angle(index as f32 * TAU / SPARKS as f32), age: 0.0 };
            commands.spawn((spark, Sprite { color: burst.color, ..Sprite::from_image(disc.0.clone()) }));
        }
    }
}

fn fly(
    time: Res<Time>,
    view: Res<StageView>,
    mut sparks: Query<(Entity, &mut Spark, &mut Sprite, &mut Transform)>,
    mut commands: Commands,
) {
    let reach = view.field.y / 22.0;
    for (entity, mut spark, mut sprite, mut transform) in &mut sparks {
        spark.age += time.delta_secs() / SECONDS;
        if spark.age >= 1.0 {
            commands.entity(entity).despawn();
            continue;
        }
        let centre = spark.origin + spark.direction * reach * spark.age.sqrt();
        place(
            &mut sprite,
            &mut transform,
            Rect::from_center_size(centre, Vec2::splat(0.25 * reach * (1.0 - spark.age))),
            9.0,
        );
    }
}
