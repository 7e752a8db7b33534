package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// A resource that is whatever was planned.
type number struct{}

func (number) Metadata(_ context.Context, _ resource.MetadataRequest, reply *resource.MetadataResponse) {
	reply.TypeName = "lab_number"
}

func (number) Schema(_ context.Context, _ resource.SchemaRequest, reply *resource.SchemaResponse) {
	reply.Schema.Attributes = map[string]schema.Attribute{"value": schema.Int64Attribute{Required: true}}
}

func (number) Create(_ context.Context, request resource.CreateRequest, reply *resource.CreateResponse) {
	reply.State.Raw = request.Plan.Raw
}

func (number) Update(_ context.Context, request resource.UpdateRequest, reply *resource.UpdateResponse) {
	reply.State.Raw = request.Plan.Raw
}

func (number) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (number) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
