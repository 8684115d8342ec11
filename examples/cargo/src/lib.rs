//! Moves particles with the ISPC code of `particles.ispc`, which `build.rs` compiles.

use lanewright_runtime as _;

#[allow(non_camel_case_types)]
mod particles {
    include!(concat!(env!("OUT_DIR"), "/particles.rs"));
}

pub use particles::{Particle, Survey, Wall, float3};

pub fn advance(particles: &mut [Particle], seconds: f32, floor: Wall) {
    let count = particles.len().try_into().expect("fewer than 2^31 particles");
    // SAFETY: the kernel touches only the first `count` particles.
    unsafe { particles::advance(particles.as_mut_ptr(), count, seconds, floor) }
}

pub fn survey(particles: &[Particle]) -> Survey {
    let count = particles.len().try_into().expect("fewer than 2^31 particles");
    let mut result = std::mem::MaybeUninit::uninit();
    // SAFETY: the kernel reads only the first `count` particles, and sets every member of the result.
    unsafe {
        particles::survey(particles.as_ptr(), count, result.as_mut_ptr());
        result.assume_init()
    }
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
    let found = survey(&particles);
    assert_eq!((found.height.low, found.height.high, found._unnamed_1.bounces), (0.0, 4982.0, 20));
    for (height, particle) in (0..).zip(particles) {
        assert_eq!(particle.position.v, [2.0, (height as f32 - 20.0).abs(), 0.0]);
        assert_eq!(particle.bounces, i32::from(height < 20));
    }
}
