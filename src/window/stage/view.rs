//! Where the field lies in the window, and the camera that puts it there.

use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::{RenderLayers, VisibilitySystems};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::state::Phase;
use crate::window::look::place;
use crate::window::palette;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<StageView>()
        .insert_resource(ClearColor(palette::BACKDROP))
        .add_systems(Startup, spawn)
        .add_systems(
            PostUpdate,
            frame_field
                .before(CameraUpdateSystems)
                .before(TransformSystems::Propagate)
                .before(VisibilitySystems::CalculateBounds),
        );
}

/// The render layer of the pictures that a review shows in place of the game.
pub const FILM_LAYER: usize = 1;

/// Logical pixels left clear around the field.
const MARGIN: f32 = 10.0;

/// Maps between the field's units and the window's logical pixels.
#[derive(Resource, Clone, Copy, Debug)]
pub struct StageView {
    /// The part of the window that the bars and the panel leave.
    pub area: Rect,
    pub field: Vec2,
}

impl Default for StageView {
    fn default() -> Self {
        Self { area: Rect::new(0.0, 0.0, 800.0, 600.0), field: Vec2::ONE }
    }
}

impl StageView {
    /// Pixels to a unit. Never zero, however small the window.
    fn scale(&self) -> f32 {
        ((self.area.size() - 2.0 * MARGIN).max(Vec2::ONE) / self.field).min_element()
    }

    pub fn to_field(self, pixel: Vec2) -> Vec2 {
        (pixel - self.area.center()) / self.scale() + self.field / 2.0
    }

    pub fn to_window(self, point: Vec2) -> Vec2 {
        (point - self.field / 2.0) * self.scale() + self.area.center()
    }
}

/// Where in the field something at `translation` is.
pub fn in_field(translation: Vec3) -> Vec2 {
    Vec2::new(translation.x, -translation.y)
}

#[derive(Component)]
pub struct Ground;

fn spawn(mut commands: Commands) {
    commands.spawn((Camera2d, Msaa::Off, Tonemapping::None, RenderLayers::default()));
    commands.spawn((Ground, Sprite::from_color(palette::FIELD, Vec2::ONE), RenderLayers::default().with(FILM_LAYER)));
}

fn frame_field(
    view: Res<StageView>,
    phase: Res<State<Phase>>,
    window: Single<&Window, With<PrimaryWindow>>,
    camera: Single<(&mut Transform, &mut Projection, &mut RenderLayers), Without<Ground>>,
    ground: Single<(&mut Sprite, &mut Transform), With<Ground>>,
) {
    let centre = view.to_field(window.size() / 2.0);
    let (mut eye, mut projection, mut layers) = camera.into_inner();
    eye.translation = Vec3::new(centre.x, -centre.y, 0.0);
    layers.set_if_neq(RenderLayers::layer(if *phase == Phase::Review { FILM_LAYER } else { 0 }));
    if let Projection::Orthographic(projection) = &mut *projection {
        projection.scale = view.scale().recip();
    }
    let (mut sprite, mut transform) = ground.into_inner();
    place(&mut sprite, &mut transform, Rect::from_corners(Vec2::ZERO, view.field), 0.0);
}
