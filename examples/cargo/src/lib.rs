//! Moves particles with the ISPC code of `particles.ispc`, which `build.rs` compiles.

use lanewright_runtime as _;

#[allow(non_camel_case_types)]
mod particles {
    include!(concat!(env!("OUT_DIR"), "/particles.rs"));
}

pub use particles::{Particle, Wall, float3};

pub fn advance(particles: &mut [Particle], seconds: f32, floor: Wall) {
    let count = particles.len().try_into().expect("fewer than 2^31 particles");
    // SAFETY: the kernel touches only the first `count` particles.
    unsafe { particles::advance(particles.as_mut_ptr(), count, seconds, floor) }
}

#[test]
fn the_low_particles_bounce() {
    let at = |height| Particle {
        position: float3 { v: [0.0, height, 0.0] },
        velocity: float3 { v: [1.0, -10.0, 0.0] },
        bounces: 0,
    };
    let mut particles: Vec<Particle> = (0..5003).map(|height| at(height as f32)).collect();
    advance(&mut particles, 2.0, Wall::WALL_REFLECTS);
    for (height, particle) in (0..).zip(particles) {
        assert_eq!(particle.position.v, [2.0, (height as f32 - 20.0).abs(), 0.0]);
        assert_eq!(particle.bounces, i32::from(height < 20));
    }
}
