//! Generates the protocol's types. With protox, no `protoc` need be installed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=bot.proto");
    let descriptors = protox::compile(["bot.proto"], ["."])?;
    tonic_prost_build::configure()
        .build_client(false)
        .compile_fds(descriptors)?;
    Ok(())
}
