//! The handlers. They start in order but interleave wherever they wait, so each queues its job
//! before it first waits, and none waits for an answer from the client.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cllint_analyzer::project::SETTINGS_FILE;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::request::{GotoDeclarationParams, GotoDeclarationResponse};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::builds::{self, Built, Devices};
use crate::convert;
use crate::engine::{Direction, Engine, Found, Notice};
use crate::extensions::{
    self, CoverageRow, DocumentParams, ExplainParams, Explanation, Initialized, ProjectParams,
    RuleSummary, Status, TargetParams, VariantParams, Variants,
};
use crate::scheduler::Scheduler;
use crate::settings::SECTION;

pub(crate) struct Backend {
    pub client: Client,
    pub scheduler: Scheduler,
    pub is_shut_down: Arc<AtomicBool>,
}

/// Sends what the engine has to say, in order. Requests get a task each, as no answer may come.
pub(crate) async fn deliver(
    mut notices: UnboundedReceiver<Notice>,
    client: Client,
    scheduler: Scheduler,
) {
    while let Some(notice) = notices.recv().await {
        let (client, scheduler) = (client.clone(), scheduler.clone());
        match notice {
            Notice::Diagnostics(params) => {
                client.send_notification::<notification::PublishDiagnostics>(params).await;
            }
            Notice::Status(status) => client.send_notification::<Status>(status).await,
            Notice::Message(kind, text) => client.show_message(kind, convert::message(&text)).await,
            Notice::RefreshTokens => {
                tokio::spawn(async move { client.semantic_tokens_refresh().await });
            }
            Notice::RefreshHints => {
                tokio::spawn(async move { client.inlay_hint_refresh().await });
            }
            Notice::RefreshLenses => {
                tokio::spawn(async move { client.code_lens_refresh().await });
            }
            Notice::Register(registrations) => {
                tokio::spawn(async move { client.register_capability(registrations).await });
            }
            Notice::Progress(display) => {
                tokio::spawn(display.show(client));
            }
            Notice::Checked(progress) => scheduler.tell(|engine| engine.finish_round(progress)),
            Notice::End(progress) => drop(progress),
            Notice::Build(uri) => {
                tokio::spawn(builds::build_on_save(client, scheduler, uri));
            }
            Notice::AskConfiguration => {
                tokio::spawn(fetch_configuration(client, scheduler));
            }
        }
    }
}

async fn fetch_configuration(client: Client, scheduler: Scheduler) {
    let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
    let answer = client.configuration(vec![item]).await.unwrap_or_default();
    if let Some(section) = answer.into_iter().find(Value::is_object) {
        scheduler.tell(|engine| engine.configure(section));
    }
}

impl Backend {
    async fn query<P: Send + 'static, T: Send + 'static>(
        &self,
        params: P,
        answer: fn(&mut Engine, P) -> T,
    ) -> Result<T> {
        self.scheduler.ask(move |engine| Ok(answer(engine, params))).await
    }

    async fn search(
        &self,
        at: TextDocumentPositionParams,
        new_name: Option<String>,
    ) -> Result<Option<Found>> {
        self.scheduler.ask_aside(move |engine| engine.search(&at, new_name.as_deref())).await
    }

    pub async fn status(&self, params: DocumentParams) -> Result<Option<Status>> {
        self.query(params.uri, Engine::status).await
    }

    async fn calls(
        &self,
        item: CallHierarchyItem,
        direction: Direction,
    ) -> Result<Option<Vec<(CallHierarchyItem, Vec<Range>)>>> {
        let search = self.scheduler.ask_aside(move |engine| engine.call_search(&item, direction));
        let Some(calls) = search.await? else { return Ok(None) };
        self.query(calls, Engine::hierarchy_calls).await.map(Some)
    }

    pub async fn is_included(&self, params: DocumentParams) -> Result<bool> {
        self.query(params.uri, Engine::is_included).await
    }

    pub async fn init(&self, params: ProjectParams) -> Result<Initialized> {
        let done = self.scheduler.ask_aside(move |engine| engine.init(params.uri.as_ref())).await?;
        self.scheduler.tell(Engine::rescan);
        done
    }

    pub async fn targets(&self, _: Value) -> Result<Vec<String>> {
        Ok(extensions::targets())
    }

    pub async fn set_target(&self, params: TargetParams) -> Result<WorkspaceEdit> {
        self.query(params, Engine::set_target).await?
    }

    pub async fn variants(&self, params: VariantParams) -> Result<Variants> {
        self.query(params, Engine::variants).await?
    }

    pub async fn coverage(&self, _: Value) -> Result<Vec<CoverageRow>> {
        let kernels = self.scheduler.ask_aside(Engine::coverage_search).await??;
        self.query(kernels, Engine::coverage_rows).await
    }

    pub async fn devices(&self, _: Value) -> Result<Devices> {
        builds::devices(&self.scheduler).await
    }

    pub async fn build(&self, params: DocumentParams) -> Result<Built> {
        builds::build(&self.client, &self.scheduler, Some(params.uri)).await
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.scheduler.tell(move |engine| engine.cancel_build(&params.token));
    }

    pub async fn rules(&self, _: Value) -> Result<Vec<RuleSummary>> {
        Ok(extensions::rules())
    }

    pub async fn explain(&self, params: ExplainParams) -> Result<Explanation> {
        extensions::explain(&params.rule)
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let capabilities = self.query(params, Engine::initialize).await?;
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        let server_info = Some(ServerInfo { name: "cllint".to_owned(), version });
        Ok(InitializeResult { capabilities, server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.scheduler.tell(Engine::start);
    }

    async fn shutdown(&self) -> Result<()> {
        self.is_shut_down.store(true, Ordering::Relaxed);
        self.scheduler.tell(Engine::cancel_builds);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.scheduler.tell(|engine| engine.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.scheduler.tell(move |engine| engine.change(&params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.scheduler.tell(|engine| engine.save(params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.scheduler.tell(move |engine| engine.close(&params.text_document.uri));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let section = params.settings.get(SECTION).cloned();
        self.scheduler.tell(|engine| match section {
            Some(section) => engine.configure(section),
            None => engine.ask_configuration(),
        });
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.scheduler.tell(move |engine| engine.change_folders(&params.event));
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.scheduler.tell(Engine::rescan);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.query(params.text_document_position_params, Engine::hover).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.query(params, Engine::completion).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.query(params.text_document_position_params, Engine::signature_help).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        let (near, is_elsewhere) = self.query(at.clone(), Engine::definition).await?;
        if is_elsewhere && let Some(found) = self.search(at, None).await? {
            return Ok(self.query(found, Engine::definition_in).await?.or(near));
        }
        Ok(near)
    }

    async fn goto_declaration(
        &self,
        params: GotoDeclarationParams,
    ) -> Result<Option<GotoDeclarationResponse>> {
        self.query(params.text_document_position_params, Engine::declaration).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let Some(found) = self.search(params.text_document_position, None).await? else {
            return Ok(None);
        };
        self.query((found, params.context), Engine::references).await.map(Some)
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.query(params.text_document_position_params, Engine::highlights).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.query(params.text_document.uri, Engine::document_symbols).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<WorkspaceSymbolResponse>> {
        let symbols = self.scheduler.ask_aside(|engine| engine.symbol_search(params.query)).await?;
        Ok(Some(self.query(symbols, Engine::workspace_symbols).await?.into()))
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        let at = params.text_document_position_params;
        let search = self.scheduler.ask_aside(move |engine| engine.function_search(&at));
        let Some(function) = search.await? else { return Ok(None) };
        Ok(self.query(function, Engine::hierarchy_item).await?.map(|item| vec![item]))
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        let call = |(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges };
        let calls = self.calls(params.item, Direction::Incoming).await?;
        Ok(calls.map(|calls| calls.into_iter().map(call).collect()))
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        let call = |(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges };
        let calls = self.calls(params.item, Direction::Outgoing).await?;
        Ok(calls.map(|calls| calls.into_iter().map(call).collect()))
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        let uri = params.text_document.uri;
        self.scheduler.ask_aside(move |engine| engine.format(&uri, None)).await?
    }

    async fn range_formatting(
        &self,
        params: DocumentRangeFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        let (uri, range) = (params.text_document.uri, Some(params.range));
        self.scheduler.ask_aside(move |engine| engine.format(&uri, range)).await?
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.query(params.text_document.uri, Engine::links).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.query(params.text_document.uri, Engine::folds).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.query(params, Engine::prepare_rename).await?
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let search = self.search(params.text_document_position, Some(params.new_name.clone()));
        let Some(found) = search.await? else { return Ok(None) };
        self.query((found, params.new_name), Engine::rename).await?
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let tokens = self.query((params.text_document.uri, None), Engine::semantic_tokens).await?;
        Ok(tokens.map(Into::into))
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let part = (params.text_document.uri, Some(params.range));
        Ok(self.query(part, Engine::semantic_tokens).await?.map(Into::into))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.query(params, Engine::inlay_hints).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.query(params.text_document.uri, Engine::lenses).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        if params.command == extensions::SHOW_COMMAND {
            let text = params.arguments.first().and_then(Value::as_str).unwrap_or_default();
            self.client.show_message(MessageType::INFO, convert::message(text)).await;
            return Ok(None);
        }
        if params.command == extensions::APPLY_COMMAND {
            let edit = serde_json::from_value(params.arguments.into_iter().next().into())
                .map_err(|error| Error::invalid_params(format!("expected an edit: {error}")))?;
            let client = self.client.clone();
            tokio::spawn(async move { client.apply_edit(edit).await });
            return Ok(None);
        }
        if ![extensions::BUILD_COMMAND, extensions::INIT_COMMAND].contains(&&*params.command) {
            return Err(Error::invalid_params(format!("there is no command `{}`", params.command)));
        }
        let uri = params.arguments.into_iter().next().map(serde_json::from_value).transpose();
        let uri = uri.map_err(|error| Error::invalid_params(format!("expected a URI: {error}")))?;
        if params.command == extensions::INIT_COMMAND {
            let guesses = self.init(ProjectParams { uri }).await?.guesses.join("; ");
            let text = format!("Wrote {SETTINGS_FILE}, with these guesses: {guesses}");
            self.client.show_message(MessageType::INFO, convert::message(&text)).await;
            return Ok(None);
        }
        builds::build(&self.client, &self.scheduler, uri).await?.show(&self.client).await;
        Ok(None)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.scheduler.ask_aside(move |engine| engine.code_actions(&params)).await
    }
}
