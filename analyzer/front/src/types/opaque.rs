//! Images and the other types whose contents a program cannot see.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

/// Declares an enum of types together with their spellings.
macro_rules! named_types {
    ($(#[$doc:meta])* $type:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type { $($variant,)* }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

named_types! {
    Image {
        D1 = "image1d_t",
        D1Array = "image1d_array_t",
        D1Buffer = "image1d_buffer_t",
        D2 = "image2d_t",
        D2Array = "image2d_array_t",
        D2Depth = "image2d_depth_t",
        D2ArrayDepth = "image2d_array_depth_t",
        D2Msaa = "image2d_msaa_t",
        D2ArrayMsaa = "image2d_array_msaa_t",
        D2MsaaDepth = "image2d_msaa_depth_t",
        D2ArrayMsaaDepth = "image2d_array_msaa_depth_t",
        D3 = "image3d_t",
    }
}

named_types! {
    Opaque {
        Sampler = "sampler_t",
        Event = "event_t",
        ClkEvent = "clk_event_t",
        Queue = "queue_t",
        ReserveId = "reserve_id_t",
        NdRange = "ndrange_t",
        Counter32 = "counter32_t",
        Counter64 = "counter64_t",
        AvcMcePayload = "intel_sub_group_avc_mce_payload_t",
        AvcImePayload = "intel_sub_group_avc_ime_payload_t",
        AvcRefPayload = "intel_sub_group_avc_ref_payload_t",
        AvcSicPayload = "intel_sub_group_avc_sic_payload_t",
        AvcMceResult = "intel_sub_group_avc_mce_result_t",
        AvcImeResult = "intel_sub_group_avc_ime_result_t",
        AvcRefResult = "intel_sub_group_avc_ref_result_t",
        AvcSicResult = "intel_sub_group_avc_sic_result_t",
        AvcSingleStreamout = "intel_sub_group_avc_ime_result_single_reference_streamout_t",
        AvcDualStreamout = "intel_sub_group_avc_ime_result_dual_reference_streamout_t",
        AvcSingleStreamin = "intel_sub_group_avc_ime_single_reference_streamin_t",
        AvcDualStreamin = "intel_sub_group_avc_ime_dual_reference_streamin_t",
    }
}

named_types! {
    /// The enumerations that the language and its extensions declare.
    BuiltinEnum {
        MemoryOrder = "memory_order",
        MemoryScope = "memory_scope",
        ArmTerminationReason = "arm_termination_reason",
        ImgCacheTarget = "cache_target_img",
        ImgCacheCoherence = "cache_coherence_img",
        ImgCachePolicy = "L2_cache_policy_img",
        ImgCachePersistence = "cache_persistence_level_img",
    }
}

named_types! {
    /// The integer types whose width is the device's, and so unknown to the host.
    SizeAlias {
        Size = "size_t",
        Ptrdiff = "ptrdiff_t",
        Intptr = "intptr_t",
        Uintptr = "uintptr_t",
    }
}
