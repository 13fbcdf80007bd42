//! Whether the target and the pragmas in force allow a part of the language.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::target::Version;
use cllint_base::token::TokenId;

use super::Checker;
use super::errors::*;

impl Checker<'_> {
    pub(super) fn has_half(&self, at: TokenId) -> bool {
        self.target.has("cl_khr_fp16") && self.preprocessed.is_enabled("cl_khr_fp16", at)
    }

    /// Otherwise a literal with no suffix is a `float`.
    pub(super) fn has_double_literals(&self, at: TokenId) -> bool {
        self.dialect.has_double
            && !self.options.single_precision_constant
            && (!self.dialect.is_before(Version::V1_2)
                || extension_gated::is_enabled(self, "cl_khr_fp64", at))
    }

    /// If so, they are accepted and not followed.
    pub(super) fn has_function_pointers(&self, at: TokenId) -> bool {
        self.preprocessed.is_enabled("__cl_clang_function_pointers", at)
    }

    pub(super) fn has_all_storage_classes(&self, at: TokenId) -> bool {
        self.preprocessed.is_enabled("cl_clang_storage_class_specifiers", at)
    }

    pub(super) fn missing_generic(&self, token: TokenId) -> Option<Diagnostic> {
        const GENERIC: &str = "__opencl_c_generic_address_space";
        let missing =
            || feature_gated::since_2_0(self, token, "the `generic` address space", GENERIC);
        (!self.target.has(GENERIC)).then(missing)
    }

    /// Whether the target has a part of the language that came with 2.0. If not, that is reported.
    pub(super) fn require_feature(&mut self, token: TokenId, what: &str, feature: &str) -> bool {
        let is_available = self.target.has(feature);
        if !is_available {
            self.report(feature_gated::since_2_0(self, token, what, feature));
        }
        is_available
    }

    pub(super) fn require_blocks(&mut self, token: TokenId) -> bool {
        self.require_feature(token, "a block", "__opencl_c_device_enqueue")
    }
}
