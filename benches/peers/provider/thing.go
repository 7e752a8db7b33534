package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/action"
	actionschema "github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	ephemeralschema "github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/statestore"
	statestoreschema "github.com/hashicorp/terraform-plugin-framework/statestore/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// thing stands for every other kind of thing, with as little in it as can be.
type thing struct {
	Name string `tfsdk:"name"`
}

type thingResource struct{}

func (thingResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "bench_thing"
}

func (thingResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]resourceschema.Attribute{"name": resourceschema.StringAttribute{Required: true}}
}

func (thingResource) Create(context.Context, resource.CreateRequest, *resource.CreateResponse) {}

func (thingResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (thingResource) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}

func (thingResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (thingResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"name": identityschema.StringAttribute{RequiredForImport: true}}
	resp.IdentitySchema.Version = 1
}

func (r thingResource) UpgradeIdentity(ctx context.Context) map[int64]resource.IdentityUpgrader {
	var prior resource.IdentitySchemaResponse
	r.IdentitySchema(ctx, resource.IdentitySchemaRequest{}, &prior)
	upgrade := func(ctx context.Context, req resource.UpgradeIdentityRequest, resp *resource.UpgradeIdentityResponse) {
		var identity thing
		resp.Diagnostics.Append(req.Identity.Get(ctx, &identity)...)
		resp.Diagnostics.Append(resp.Identity.Set(ctx, identity)...)
	}
	return map[int64]resource.IdentityUpgrader{0: {PriorSchema: &prior.IdentitySchema, IdentityUpgrader: upgrade}}
}

func (thingResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.Append(resp.State.Set(ctx, thing{req.ID})...)
	resp.Diagnostics.Append(resp.Identity.Set(ctx, thing{req.ID})...)
}

func (thingResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema.Attributes = map[string]listschema.Attribute{"total": listschema.Int64Attribute{Required: true}}
}

func (thingResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var total int64
	if diags := req.Config.GetAttribute(ctx, path.Root("total"), &total); diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(push func(list.ListResult) bool) {
		for number := range total {
			found, result := thing{fmt.Sprint("thing ", number)}, req.NewListResult(ctx)
			result.DisplayName = found.Name
			result.Diagnostics.Append(result.Identity.Set(ctx, found)...)
			result.Diagnostics.Append(result.Resource.Set(ctx, found)...)
			if !push(result) {
				return
			}
		}
	}
}

type thingEphemeral struct{}

func (thingEphemeral) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "bench_thing"
}

func (thingEphemeral) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.Attributes = map[string]ephemeralschema.Attribute{"name": ephemeralschema.StringAttribute{Required: true}}
}

func (thingEphemeral) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var model thing
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	resp.Diagnostics.Append(resp.Result.Set(ctx, model)...)
}

func (thingEphemeral) Renew(context.Context, ephemeral.RenewRequest, *ephemeral.RenewResponse) {}

type thingAction struct{}

func (thingAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "bench_thing"
}

func (thingAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema.Attributes = map[string]actionschema.Attribute{"name": actionschema.StringAttribute{Required: true}}
}

func (thingAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var model thing
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	resp.SendProgress(action.InvokeProgressEvent{Message: model.Name})
}

var state atomic.Value

type thingStore struct{}

func (thingStore) Metadata(_ context.Context, _ statestore.MetadataRequest, resp *statestore.MetadataResponse) {
	resp.TypeName = "bench_thing"
}

func (thingStore) Schema(_ context.Context, _ statestore.SchemaRequest, resp *statestore.SchemaResponse) {
	resp.Schema.Attributes = map[string]statestoreschema.Attribute{"name": statestoreschema.StringAttribute{Required: true}}
}

func (thingStore) Initialize(context.Context, statestore.InitializeRequest, *statestore.InitializeResponse) {
}

func (thingStore) DeleteState(context.Context, statestore.DeleteStateRequest, *statestore.DeleteStateResponse) {
}

func (thingStore) Unlock(context.Context, statestore.UnlockRequest, *statestore.UnlockResponse) {}

func (thingStore) GetStates(_ context.Context, _ statestore.GetStatesRequest, resp *statestore.GetStatesResponse) {
	resp.StateIDs = []string{"default"}
}

func (thingStore) Read(_ context.Context, _ statestore.ReadRequest, resp *statestore.ReadResponse) {
	resp.StateBytes, _ = state.Load().([]byte)
}

func (thingStore) Write(_ context.Context, req statestore.WriteRequest, _ *statestore.WriteResponse) {
	state.Store(req.StateBytes)
}

func (thingStore) Lock(_ context.Context, _ statestore.LockRequest, resp *statestore.LockResponse) {
	resp.LockID = "lock"
}

type reverse struct{}

func (reverse) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "reverse"
}

func (reverse) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition.Parameters = []function.Parameter{function.ListParameter{Name: "words", ElementType: types.StringType}}
	resp.Definition.Return = function.ListReturn{ElementType: types.StringType}
}

func (reverse) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var words []string
	if resp.Error = req.Arguments.Get(ctx, &words); resp.Error == nil {
		slices.Reverse(words)
		resp.Error = resp.Result.Set(ctx, words)
	}
}
