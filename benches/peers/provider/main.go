// Command provider is the twin of src/echo.rs, on terraform-plugin-framework.
package main

import (
	"context"
	"fmt"
	"log"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type attributes = map[string]schema.Attribute

type item struct {
	ID      types.String      `tfsdk:"id"`
	Name    string            `tfsdk:"name"`
	Size    *int64            `tfsdk:"size"`
	Enabled *bool             `tfsdk:"enabled"`
	Tags    map[string]string `tfsdk:"tags"`
}

type rules struct {
	ID   types.String `tfsdk:"id"`
	Name string       `tfsdk:"name"`
	Rule []struct {
		CIDR        string  `tfsdk:"cidr"`
		Port        int64   `tfsdk:"port"`
		Description *string `tfsdk:"description"`
	} `tfsdk:"rule"`
}

// echo is a resource that hands values back through its model.
type echo struct {
	name       string
	model      reflect.Type
	attributes attributes
	blocks     map[string]schema.Block
}

func (e echo) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "bench_" + e.name
}

func (e echo) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	keep := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	all := attributes{"id": schema.StringAttribute{Computed: true, PlanModifiers: keep}}
	for name, attribute := range e.attributes {
		all[name] = attribute
	}
	resp.Schema = schema.Schema{Attributes: all, Blocks: e.blocks}
}

func (e echo) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	model := reflect.New(e.model).Interface()
	resp.Diagnostics.Append(req.Plan.Get(ctx, model)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "id")...)
}

func (e echo) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	model := reflect.New(e.model).Interface()
	resp.Diagnostics.Append(req.State.Get(ctx, model)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (e echo) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	model := reflect.New(e.model).Interface()
	resp.Diagnostics.Append(req.Plan.Get(ctx, model)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (echo) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func wide() echo {
	strings := attributes{}
	fields := []reflect.StructField{{Name: "ID", Type: reflect.TypeFor[types.String](), Tag: `tfsdk:"id"`}}
	for n := range 200 {
		name := fmt.Sprint("field_", n)
		strings[name] = schema.StringAttribute{Optional: true}
		tag := reflect.StructTag(fmt.Sprintf("tfsdk:%q", name))
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", n), Type: reflect.TypeFor[*string](), Tag: tag})
	}
	return echo{name: "wide", model: reflect.StructOf(fields), attributes: strings}
}

type bench struct{}

func (bench) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "bench"
}

func (bench) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (bench) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (bench) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (bench) Resources(context.Context) (all []func() resource.Resource) {
	name := schema.StringAttribute{Required: true}
	rule := schema.NestedBlockObject{Attributes: attributes{
		"cidr":        schema.StringAttribute{Required: true},
		"port":        schema.Int64Attribute{Required: true},
		"description": schema.StringAttribute{Optional: true},
	}}
	withRules := func(kind string, block schema.Block) echo {
		return echo{kind, reflect.TypeFor[rules](), attributes{"name": name}, map[string]schema.Block{"rule": block}}
	}
	for _, each := range []echo{
		{name: "item", model: reflect.TypeFor[item](), attributes: attributes{
			"name":    name,
			"size":    schema.Int64Attribute{Optional: true},
			"enabled": schema.BoolAttribute{Optional: true},
			"tags":    schema.MapAttribute{Optional: true, ElementType: types.StringType},
		}},
		wide(),
		withRules("list", schema.ListNestedBlock{NestedObject: rule}),
		withRules("set", schema.SetNestedBlock{NestedObject: rule}),
	} {
		all = append(all, func() resource.Resource { return each })
	}
	return all
}

func main() {
	options := providerserver.ServeOpts{Address: "example.com/tfsmith/bench"}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return bench{} }, options); err != nil {
		log.Fatal(err)
	}
}
