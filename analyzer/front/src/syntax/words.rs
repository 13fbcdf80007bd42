//! What an identifier means before any declaration, and the byte that stands for each token.
//!
//! The bytes are those of `grammar/common/terminals.js` and `grammar/expanded/grammar.js`.

use cllint_base::target::{Target, Version};
use cllint_base::token::TokenKind;

use super::ast::{Query, SpecifierKind, Storage, TypeWord};
use crate::builtins;
use crate::types::{Access, Kind, Qualifiers, Space};

/// The bytes that are not the token's own spelling.
pub(super) mod mark {
    pub const NAME: u8 = b'i';
    /// A name that may be a type or a value.
    pub const UNDECLARED: u8 = b'u';
    pub const TYPE: u8 = b't';
    pub const NUMBER: u8 = b'n';
    pub const STRING: u8 = b's';
    pub const QUALIFIER: u8 = b'q';
    pub const STORAGE: u8 = b'c';
    pub const STRUCT: u8 = b'S';
    pub const UNION: u8 = b'U';
    pub const ENUM: u8 = b'E';
    pub const TYPEOF: u8 = b'T';
    pub const ALIGNAS: u8 = b'L';
    pub const ATTRIBUTE: u8 = b'@';
    pub const ASM: u8 = b'M';
    pub const QUERY: u8 = b'z';
    pub const ARROW: u8 = b'>';
    pub const FOR: u8 = b'F';
    pub const GOTO: u8 = b'J';
    pub const RETURN: u8 = b'R';
    /// A pair of braces with all that they hold.
    pub const BRACES: u8 = b'B';
    /// The first `(` of a vector literal.
    pub const VECTOR: u8 = b'V';
    /// A token that the grammar has no place for.
    pub const STRAY: u8 = b'#';
    // These open a fragment, and say what list it is an entry of.
    pub const MEMBER: u8 = b'1';
    pub const ENUMERATOR: u8 = b'2';
    pub const INITIALIZER: u8 = b'3';

    pub fn is_specifier(mark: u8) -> bool {
        matches!(
            mark,
            TYPE | QUALIFIER | STORAGE | STRUCT | UNION | ENUM | TYPEOF | ALIGNAS | ATTRIBUTE
        )
    }

    pub fn closer_of(mark: u8) -> Option<u8> {
        match mark {
            b'(' | VECTOR => Some(b')'),
            b'[' => Some(b']'),
            _ => None,
        }
    }
}

/// What a declaration makes of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WordKind {
    Value,
    Type,
    VectorType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Word {
    /// No keyword. A builtin type has a meaning, which a declaration may hide.
    Name(Option<WordKind>),
    Storage(Storage), Inline, Kernel, Noreturn,
    Qualifier(Qualifiers), Space(Space), Access(Access), Pipe,
    Type(TypeWord), Image, Struct, Union, Enum, Typeof, BitInt, Alignas, Attribute,
    Boolean, Query(Query), Generic,
    /// A builtin that takes a type as an argument.
    TypeBuiltin,
    Asm, StaticAssert, LocalLabel,
    If, Else, Switch, While, Do, For, Case, Default, Goto, Return, Break, Continue,
    /// A keyword of clang's that affects no check.
    Ignored,
}

/// Whether any version of the language keeps the word for itself.
pub fn is_keyword(text: &str) -> bool {
    text == "pipe" || Word::specifier(text).or_else(|| Word::keyword(text)).is_some()
}

/// `const`, `global`, `read_only` and their kin.
pub(crate) fn is_qualifier(text: &str) -> bool {
    Word::specifier(text).is_some_and(|word| word.mark() == mark::QUALIFIER)
}

impl Word {
    pub fn of(text: &str, target: &Target) -> Self {
        Self::specifier(text).or_else(|| Self::keyword(text)).unwrap_or_else(|| {
            if text == "pipe" && target.version >= Version::V2_0 {
                return Self::Pipe;
            }
            if text == "asm" && target.takes_asm() {
                return Self::Asm;
            }
            match builtins::type_named(text, target).map(|builtin| builtin.kind) {
                None => Self::Name(None),
                Some(Kind::Image(..)) => Self::Image,
                Some(Kind::Vector(..)) => Self::Name(Some(WordKind::VectorType)),
                Some(_) => Self::Name(Some(WordKind::Type)),
            }
        })
    }

    fn specifier(text: &str) -> Option<Self> {
        Some(match text {
            "typedef" => Self::Storage(Storage::Typedef),
            "extern" => Self::Storage(Storage::Extern),
            "static" => Self::Storage(Storage::Static),
            "auto" => Self::Storage(Storage::Auto),
            "register" => Self::Storage(Storage::Register),
            "inline" | "__inline" | "__inline__" => Self::Inline,
            "kernel" | "__kernel" => Self::Kernel,
            "_Noreturn" => Self::Noreturn,
            "const" | "__const" | "__const__" => Self::Qualifier(Qualifiers::CONST),
            "volatile" | "__volatile" | "__volatile__" => Self::Qualifier(Qualifiers::VOLATILE),
            "restrict" | "__restrict" | "__restrict__" => Self::Qualifier(Qualifiers::RESTRICT),
            "private" | "__private" => Self::Space(Space::Private),
            "global" | "__global" => Self::Space(Space::Global),
            "local" | "__local" => Self::Space(Space::Local),
            "constant" | "__constant" => Self::Space(Space::Constant),
            "generic" | "__generic" => Self::Space(Space::Generic),
            "read_only" | "__read_only" => Self::Access(Access::ReadOnly),
            "write_only" | "__write_only" => Self::Access(Access::WriteOnly),
            "read_write" | "__read_write" => Self::Access(Access::ReadWrite),
            "void" => Self::Type(TypeWord::Void),
            "bool" | "_Bool" => Self::Type(TypeWord::Bool),
            "char" => Self::Type(TypeWord::Char),
            "short" => Self::Type(TypeWord::Short),
            "int" => Self::Type(TypeWord::Int),
            "long" => Self::Type(TypeWord::Long),
            "half" | "__fp16" => Self::Type(TypeWord::Half),
            "float" => Self::Type(TypeWord::Float),
            "double" => Self::Type(TypeWord::Double),
            "signed" | "__signed" | "__signed__" => Self::Type(TypeWord::Signed),
            "unsigned" => Self::Type(TypeWord::Unsigned),
            "_Complex" | "__complex" | "__complex__" | "_Imaginary" => {
                Self::Type(TypeWord::Complex)
            }
            "__auto_type" | "_Float16" | "__bf16" | "__builtin_va_list" => {
                Self::Type(TypeWord::Foreign)
            }
            "_BitInt" | "_ExtInt" => Self::BitInt,
            "struct" => Self::Struct,
            "union" => Self::Union,
            "enum" => Self::Enum,
            "__typeof" | "__typeof__" | "__typeof_unqual" | "__typeof_unqual__" => Self::Typeof,
            "_Alignas" => Self::Alignas,
            "__attribute" | "__attribute__" => Self::Attribute,
            _ => return None,
        })
    }

    fn keyword(text: &str) -> Option<Self> {
        Some(match text {
            "true" | "false" => Self::Boolean,
            "sizeof" => Self::Query(Query::Sizeof),
            "_Alignof" | "__alignof" | "__alignof__" => Self::Query(Query::Alignof),
            "vec_step" => Self::Query(Query::VecStep),
            "_Generic" => Self::Generic,
            "__builtin_astype"
            | "__builtin_bit_cast"
            | "__builtin_classify_type"
            | "__builtin_convertvector"
            | "__builtin_offsetof"
            | "__builtin_types_compatible_p"
            | "__builtin_va_arg"
            | "__builtin_vectorelements" => Self::TypeBuiltin,
            "__asm" | "__asm__" => Self::Asm,
            "_Static_assert" => Self::StaticAssert,
            "__label__" => Self::LocalLabel,
            "if" => Self::If,
            "else" => Self::Else,
            "switch" => Self::Switch,
            "while" => Self::While,
            "do" => Self::Do,
            "for" => Self::For,
            "case" => Self::Case,
            "default" => Self::Default,
            "goto" => Self::Goto,
            "return" => Self::Return,
            "break" => Self::Break,
            "continue" => Self::Continue,
            "__extension__" | "_Nonnull" | "_Nullable" | "_Null_unspecified" | "__cdecl"
            | "__stdcall" | "__fastcall" | "__real" | "__real__" | "__imag" | "__imag__" => {
                Self::Ignored
            }
            _ => return None,
        })
    }

    pub fn mark(self) -> u8 {
        match self {
            Self::Name(_) => mark::NAME,
            Self::Storage(_) | Self::Inline | Self::Kernel | Self::Noreturn => mark::STORAGE,
            Self::Qualifier(_) | Self::Space(_) | Self::Access(_) | Self::Pipe => mark::QUALIFIER,
            Self::Type(_) | Self::Image => mark::TYPE,
            Self::Struct => mark::STRUCT,
            Self::Union => mark::UNION,
            Self::Enum => mark::ENUM,
            Self::Typeof | Self::BitInt => mark::TYPEOF,
            Self::Alignas => mark::ALIGNAS,
            Self::Attribute => mark::ATTRIBUTE,
            Self::Boolean => mark::NUMBER,
            Self::Query(_) => mark::QUERY,
            Self::Generic => b'G',
            Self::TypeBuiltin => b'b',
            Self::Asm => mark::ASM,
            Self::StaticAssert => b'X',
            Self::If => b'I',
            Self::Else => b'l',
            Self::Switch => b'H',
            Self::While => b'W',
            Self::Do => b'o',
            Self::For => mark::FOR,
            Self::Case => b'C',
            Self::Default => b'D',
            Self::Goto => mark::GOTO,
            Self::Return => mark::RETURN,
            Self::Break => b'K',
            Self::Continue => b'N',
            Self::LocalLabel | Self::Ignored => mark::STRAY,
        }
    }

    /// The specifier that this keyword is by itself.
    pub fn as_specifier(self) -> Option<SpecifierKind> {
        Some(match self {
            Self::Storage(storage) => SpecifierKind::Storage(storage),
            Self::Inline => SpecifierKind::Inline,
            Self::Kernel => SpecifierKind::Kernel,
            Self::Noreturn => SpecifierKind::Noreturn,
            Self::Qualifier(qualifier) => SpecifierKind::Qualifier(qualifier),
            Self::Space(space) => SpecifierKind::Space(space),
            Self::Access(access) => SpecifierKind::Access(access),
            Self::Pipe => SpecifierKind::Pipe,
            Self::Type(word) => SpecifierKind::Word(word),
            Self::BitInt => SpecifierKind::Word(TypeWord::Foreign),
            _ => return None,
        })
    }

    pub fn starts_statement(self) -> bool {
        use Word::*;
        matches!(
            self,
            If | Else
                | Switch
                | While
                | Do
                | For
                | Case
                | Default
                | Goto
                | Return
                | Break
                | Continue
        )
    }

    /// For a keyword that is an ordinary name in C, what OpenCL C uses it for.
    pub fn reserved_as(self) -> Option<&'static str> {
        Some(match self {
            Self::Space(_) => "an address space",
            Self::Access(_) => "an access qualifier",
            Self::Kernel => "the qualifier of kernels",
            Self::Pipe => "the qualifier of pipes",
            Self::Type(TypeWord::Half | TypeWord::Bool) | Self::Image => "a type",
            Self::Boolean => "a constant",
            Self::Query(Query::VecStep) => "an operator",
            _ => return None,
        })
    }
}

/// The byte for a token that is no identifier and no opening brace.
pub(super) fn punctuation_mark(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Number | Char => mark::NUMBER,
        String => mark::STRING,
        LeftParen => b'(',
        RightParen => b')',
        LeftBracket => b'[',
        RightBracket => b']',
        Dot => b'.',
        Arrow => mark::ARROW,
        Ellipsis => b'_',
        Comma => b',',
        Semicolon => b';',
        Colon => b':',
        Question => b'?',
        Plus | Minus => b'+',
        Star => b'*',
        Slash | Percent => b'/',
        Amp => b'&',
        Pipe => b'|',
        Caret => b'^',
        Tilde | Bang => b'!',
        PlusPlus | MinusMinus => b'p',
        ShiftLeft | ShiftRight => b'h',
        AmpAmp => b'A',
        PipePipe => b'O',
        Less | Greater | LessEqual | GreaterEqual => b'<',
        EqualEqual | BangEqual => b'e',
        Equal => b'=',
        PlusEqual | MinusEqual | StarEqual | SlashEqual | PercentEqual | AmpEqual | PipeEqual
        | CaretEqual | ShiftLeftEqual | ShiftRightEqual => b'a',
        Identifier | LeftBrace | RightBrace | Hash | HashHash | PragmaUnroll | PragmaEnd
        | Invalid => mark::STRAY,
    }
}
