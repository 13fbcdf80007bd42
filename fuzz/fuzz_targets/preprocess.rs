#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (program, header) = cllint_fuzz::program(bytes);
    cllint_fuzz::assert_placed(&cllint_analyzer::preprocess_and_verify(&program, &header));
});
