fn main() {
    lanewright_build::Build::new().file("src/particles.ispc").compile("particles");
}
