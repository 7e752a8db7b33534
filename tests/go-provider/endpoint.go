package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// A data source that defers when its scheme is "later", whether or not the caller allows that.
type endpoint struct{ provider *lab }

func (endpoint) Metadata(_ context.Context, _ datasource.MetadataRequest, reply *datasource.MetadataResponse) {
	reply.TypeName = "lab_endpoint"
}

func (endpoint) Schema(_ context.Context, _ datasource.SchemaRequest, reply *datasource.SchemaResponse) {
	reply.Schema.Attributes = map[string]schema.Attribute{
		"scheme": schema.StringAttribute{Required: true},
		"url":    schema.StringAttribute{Computed: true},
	}
}

func (e endpoint) Read(ctx context.Context, request datasource.ReadRequest, reply *datasource.ReadResponse) {
	var scheme string
	reply.Diagnostics = request.Config.GetAttribute(ctx, path.Root("scheme"), &scheme)
	if scheme == "later" {
		reply.Deferred = &datasource.Deferred{Reason: datasource.DeferredReasonAbsentPrereq}
		return
	}
	url := scheme + "://" + e.provider.endpoint.ValueString()
	reply.Diagnostics.Append(reply.State.SetAttribute(ctx, path.Root("url"), url)...)
}
