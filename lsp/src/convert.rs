//! The analyzer's answers in the protocol's terms, where that takes no state.

use std::sync::Arc;

use cllint_analyzer::editor::{self, FoldKind, Highlight, Kind, Outline, Usage};
use cllint_analyzer::{Rule, Severity, SourceFile};
use tower_lsp_server::ls_types::*;

use crate::capabilities::Abilities;
use crate::extensions::SHOW_COMMAND;
use crate::fallback::markup;
use crate::limits::{MOST_ITEMS, MOST_TOKENS, shortened};
use crate::positions::Encoding;

pub(crate) const SOURCE: &str = "cllint";

const TOKEN_TYPES: [(SemanticTokenType, &[Kind]); 11] = [
    (SemanticTokenType::VARIABLE, &[Kind::Variable]),
    (SemanticTokenType::PARAMETER, &[Kind::Parameter]),
    (SemanticTokenType::FUNCTION, &[Kind::Function, Kind::Kernel]),
    (SemanticTokenType::TYPE, &[Kind::Type]),
    (SemanticTokenType::STRUCT, &[Kind::Record]),
    (SemanticTokenType::ENUM, &[Kind::Enum]),
    (SemanticTokenType::ENUM_MEMBER, &[Kind::Enumerator]),
    (SemanticTokenType::PROPERTY, &[Kind::Field, Kind::Swizzle]),
    (SemanticTokenType::new("label"), &[Kind::Label]),
    (SemanticTokenType::MACRO, &[Kind::Macro]),
    (SemanticTokenType::COMMENT, &[Kind::Inactive]),
];

type Trait = fn(&Highlight) -> bool;

const TOKEN_MODIFIERS: [(SemanticTokenModifier, Trait); 4] = [
    (SemanticTokenModifier::DECLARATION, |highlight| highlight.is_declaration),
    (SemanticTokenModifier::READONLY, |highlight| highlight.is_read_only),
    (SemanticTokenModifier::STATIC, |highlight| highlight.is_static),
    (SemanticTokenModifier::DEFAULT_LIBRARY, |highlight| highlight.is_builtin),
];

pub(crate) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(name, _)| name).into(),
        token_modifiers: TOKEN_MODIFIERS.map(|(name, _)| name).into(),
    }
}

/// Not all clients take a token that spans lines, so each line gets its own.
pub(crate) fn semantic_tokens(
    highlights: &[Highlight],
    file: &Arc<SourceFile>,
    encoding: Encoding,
) -> SemanticTokens {
    let (types, modifiers) = (TOKEN_TYPES, TOKEN_MODIFIERS);
    let mut data = Vec::new();
    let mut last = Position::default();
    for highlight in highlights {
        let Some(token_type) = types.iter().position(|(_, kinds)| kinds.contains(&highlight.kind))
        else {
            continue;
        };
        let bits = (0..).zip(&modifiers).map(|(bit, (_, has))| u32::from(has(highlight)) << bit);
        let token_modifiers_bitset = bits.sum();
        let mut offset = highlight.range.start;
        let text =
            file.text().get(offset as usize..highlight.range.end as usize).unwrap_or_default();
        for line in text.split(['\r', '\n']) {
            if !line.is_empty() && data.len() < MOST_TOKENS {
                let at = encoding.position(file, offset);
                data.push(SemanticToken {
                    delta_line: at.line - last.line,
                    delta_start: at.character
                        - if at.line == last.line { last.character } else { 0 },
                    length: encoding.length(line),
                    token_type: token_type as u32,
                    token_modifiers_bitset,
                });
                last = at;
            }
            offset += line.len() as u32 + 1;
        }
    }
    SemanticTokens { result_id: None, data }
}

pub(crate) fn severity(severity: Severity) -> DiagnosticSeverity {
    match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Info => DiagnosticSeverity::INFORMATION,
    }
}

pub(crate) fn tag(rule: &Rule) -> Option<DiagnosticTag> {
    match rule.name {
        "unused" | "unused-suppression" => Some(DiagnosticTag::UNNECESSARY),
        "deprecated" => Some(DiagnosticTag::DEPRECATED),
        _ => None,
    }
}

/// VS Code makes links of `[text](target)` in a message, and a link can run a command.
pub(crate) fn message(text: &str) -> String {
    text.replace("](", "] (")
}

fn documentation(text: String, shows_markdown: bool) -> Option<Documentation> {
    (!text.is_empty()).then(|| Documentation::MarkupContent(markup(text, shows_markdown)))
}

pub(crate) fn completion(
    item: editor::Completion,
    rank: usize,
    range: Range,
    client: Abilities,
) -> CompletionItem {
    let kind = match item.kind {
        Kind::Variable | Kind::Parameter => CompletionItemKind::VARIABLE,
        Kind::Function | Kind::Kernel => CompletionItemKind::FUNCTION,
        Kind::Type => CompletionItemKind::CLASS,
        Kind::Record => CompletionItemKind::STRUCT,
        Kind::Enum => CompletionItemKind::ENUM,
        Kind::Enumerator => CompletionItemKind::ENUM_MEMBER,
        Kind::Field | Kind::Swizzle => CompletionItemKind::FIELD,
        Kind::Macro => CompletionItemKind::CONSTANT,
        Kind::Keyword => CompletionItemKind::KEYWORD,
        Kind::Extension => CompletionItemKind::MODULE,
        Kind::File => CompletionItemKind::FILE,
        Kind::Folder => CompletionItemKind::FOLDER,
        Kind::Label | Kind::Inactive => CompletionItemKind::TEXT,
    };
    CompletionItem {
        kind: Some(kind),
        detail: Some(item.detail).filter(|detail| !detail.is_empty()),
        documentation: documentation(item.documentation, client.markdown_in_completion),
        sort_text: Some(format!("{rank:05}")),
        text_edit: Some(TextEdit::new(range, item.label.clone()).into()),
        label: item.label,
        ..Default::default()
    }
}

pub(crate) fn signature_help(
    help: editor::SignatureHelp,
    encoding: Encoding,
    client: Abilities,
) -> SignatureHelp {
    let active = |signature: &editor::Signature| {
        signature.parameter_for(help.argument).unwrap_or(help.argument) as u32
    };
    let active_parameter = help.signatures.get(help.active_signature).map(active);
    let signatures = help.signatures.into_iter().map(|signature| {
        let parameters = signature.parameters.iter().map(|range| {
            let label = if client.takes_label_offsets {
                let offset = |at| encoding.length(&signature.label[..at]);
                ParameterLabel::LabelOffsets([range.start, range.end].map(offset))
            } else {
                ParameterLabel::Simple(signature.label[range.clone()].to_owned())
            };
            ParameterInformation { label, documentation: None }
        });
        SignatureInformation {
            parameters: Some(parameters.collect()),
            active_parameter: Some(active(&signature)),
            documentation: documentation(signature.documentation, client.markdown_in_signatures),
            label: signature.label,
        }
    });
    let active_signature = Some(help.active_signature as u32);
    SignatureHelp { signatures: signatures.collect(), active_signature, active_parameter }
}

pub(crate) fn fold(kind: FoldKind, start_line: u32, end_line: u32) -> FoldingRange {
    let kind = match kind {
        FoldKind::Code => None,
        FoldKind::Comment => Some(FoldingRangeKind::Comment),
        FoldKind::Includes => Some(FoldingRangeKind::Imports),
    };
    FoldingRange { start_line, end_line, kind, ..Default::default() }
}

pub(crate) fn highlight(usage: Usage, range: Range) -> DocumentHighlight {
    let kind = match usage {
        Usage::Read => DocumentHighlightKind::READ,
        Usage::Write => DocumentHighlightKind::WRITE,
        Usage::Definition | Usage::Declaration => DocumentHighlightKind::TEXT,
    };
    DocumentHighlight { range, kind: Some(kind) }
}

pub(crate) fn hint(position: Position, parameter: &str) -> InlayHint {
    InlayHint {
        position,
        label: format!("{parameter}:").into(),
        kind: Some(InlayHintKind::PARAMETER),
        text_edits: None,
        tooltip: None,
        padding_left: None,
        padding_right: Some(true),
        data: None,
    }
}

pub(crate) fn lens(range: Range, lens: editor::Lens) -> CodeLens {
    // VS Code shows `$(name)` as an icon.
    let title = shortened(&lens.title).replace("$(", "$ (");
    let command = Command::new(title, SHOW_COMMAND.to_owned(), Some(vec![lens.details.into()]));
    CodeLens { range, command: Some(command), data: None }
}

pub(crate) fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::File => SymbolKind::FILE,
        Kind::Function | Kind::Kernel => SymbolKind::FUNCTION,
        Kind::Type => SymbolKind::CLASS,
        Kind::Record => SymbolKind::STRUCT,
        Kind::Enum => SymbolKind::ENUM,
        Kind::Enumerator => SymbolKind::ENUM_MEMBER,
        Kind::Field => SymbolKind::FIELD,
        Kind::Macro => SymbolKind::CONSTANT,
        _ => SymbolKind::VARIABLE,
    }
}

pub(crate) fn nested_symbols(outline: Vec<Outline>, place: Placer<'_>) -> Vec<DocumentSymbol> {
    symbols_within(outline, place, &mut (0..MOST_ITEMS))
}

type Placer<'a> = &'a dyn Fn(std::ops::Range<u32>) -> Range;

/// Each symbol takes one of the `slots`.
#[expect(deprecated, reason = "the field `deprecated` has to be given")]
fn symbols_within(
    outline: Vec<Outline>,
    place: Placer<'_>,
    slots: &mut std::ops::Range<usize>,
) -> Vec<DocumentSymbol> {
    let symbols = outline.into_iter().map_while(|entry| {
        slots.next().map(|_| DocumentSymbol {
            name: entry.name,
            detail: Some(entry.detail).filter(|detail| !detail.is_empty()),
            kind: symbol_kind(entry.kind),
            tags: None,
            deprecated: None,
            range: place(entry.range),
            selection_range: place(entry.name_range),
            children: Some(symbols_within(entry.children, place, slots)),
        })
    });
    symbols.collect()
}

#[expect(deprecated, reason = "the field `deprecated` has to be given")]
pub(crate) fn flat_symbols(
    nested: Vec<DocumentSymbol>,
    uri: &Uri,
    container: Option<&str>,
) -> Vec<SymbolInformation> {
    let mut flat = Vec::new();
    for symbol in nested {
        let children = flat_symbols(symbol.children.unwrap_or_default(), uri, Some(&symbol.name));
        flat.push(SymbolInformation {
            name: symbol.name,
            kind: symbol.kind,
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), symbol.selection_range),
            container_name: container.map(str::to_owned),
        });
        flat.extend(children);
    }
    flat
}

#[expect(deprecated, reason = "the field `deprecated` has to be given")]
pub(crate) fn workspace_symbol(
    symbol: editor::index::Symbol,
    location: Location,
) -> SymbolInformation {
    SymbolInformation {
        name: symbol.name,
        kind: symbol_kind(symbol.kind),
        tags: None,
        deprecated: None,
        location,
        container_name: symbol.container,
    }
}
