#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    cllint_device::read_log(&String::from_utf8_lossy(bytes));
});
