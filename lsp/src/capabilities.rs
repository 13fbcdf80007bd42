//! What the client can do, and what the server offers.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use crate::convert;
use crate::extensions::{APPLY_COMMAND, BUILD_COMMAND, INIT_COMMAND, SHOW_COMMAND};
use crate::positions::Encoding;

pub(crate) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.cllint");

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Abilities {
    pub answers_configuration: bool,
    pub creates_files: bool,
    pub nests_symbols: bool,
    pub shows_progress: bool,
    pub refreshes_tokens: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub registers_formatting: bool,
    pub applies_edits: bool,
    pub takes_action_literals: bool,
    pub takes_label_offsets: bool,
    pub prepares_renames: bool,
    pub shows_related: bool,
    pub markdown_in_hover: bool,
    pub markdown_in_completion: bool,
    pub markdown_in_signatures: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let client = serde_json::to_value(client).unwrap_or_default();
        let has = |pointer| client.pointer(pointer) == Some(&Value::Bool(true));
        let lists = |pointer, item: &str| {
            let list = client.pointer(pointer).and_then(Value::as_array);
            list.is_some_and(|list| list.contains(&item.into()))
        };
        Self {
            answers_configuration: has("/workspace/configuration"),
            creates_files: lists("/workspace/workspaceEdit/resourceOperations", "create"),
            nests_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            shows_progress: has("/window/workDoneProgress"),
            refreshes_tokens: has("/workspace/semanticTokens/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            registers_formatting: has("/textDocument/formatting/dynamicRegistration")
                && has("/textDocument/rangeFormatting/dynamicRegistration"),
            applies_edits: has("/workspace/applyEdit"),
            takes_action_literals: client
                .pointer("/textDocument/codeAction/codeActionLiteralSupport")
                .is_some_and(Value::is_object),
            takes_label_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            prepares_renames: has("/textDocument/rename/prepareSupport"),
            shows_related: has("/textDocument/publishDiagnostics/relatedInformation"),
            markdown_in_hover: lists("/textDocument/hover/contentFormat", "markdown"),
            markdown_in_completion: lists(
                "/textDocument/completion/completionItem/documentationFormat",
                "markdown",
            ),
            markdown_in_signatures: lists(
                "/textDocument/signatureHelp/signatureInformation/documentationFormat",
                "markdown",
            ),
        }
    }
}

pub(crate) fn offered(encoding: Encoding, client: Abilities) -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let synchronization = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let semantic_tokens = SemanticTokensOptions {
        legend: convert::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        range: Some(true),
        ..Default::default()
    };
    let rename = if client.prepares_renames {
        let work_done_progress_options = Default::default();
        OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options })
    } else {
        OneOf::Left(true)
    };
    let mut commands = Vec::from([BUILD_COMMAND, INIT_COMMAND, SHOW_COMMAND].map(str::to_owned));
    let code_actions = if client.takes_action_literals {
        let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]);
        CodeActionOptions { code_action_kinds, ..Default::default() }.into()
    } else {
        commands.push(APPLY_COMMAND.to_owned());
        true.into()
    };
    let formatting = (!client.registers_formatting).then_some(true);
    ServerCapabilities {
        position_encoding: Some(encoding.kind()),
        text_document_sync: Some(synchronization.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters(".>\"</#"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            retrigger_characters: characters(")"),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        declaration_provider: Some(DeclarationCapability::Simple(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        folding_range_provider: Some(true.into()),
        rename_provider: Some(rename),
        semantic_tokens_provider: Some(semantic_tokens.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        call_hierarchy_provider: Some(true.into()),
        document_formatting_provider: formatting.map(OneOf::Left),
        document_range_formatting_provider: formatting.map(OneOf::Left),
        code_action_provider: Some(code_actions),
        execute_command_provider: Some(ExecuteCommandOptions { commands, ..Default::default() }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            file_operations: None,
        }),
        ..Default::default()
    }
}
