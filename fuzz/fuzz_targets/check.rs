#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (program, header) = cllint_fuzz::program(bytes);
    let report = cllint_analyzer::Session::default().check(&program, &header);
    cllint_fuzz::assert_placed(&report.findings);
});
