// A provider on terraform-plugin-framework with the two features that no released CLI enables:
// deferral and a state store. The client is checked against it, so that the client's word on our
// own providers counts for something. Its types behave as the lab provider's of the same names do.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/statestore"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func main() {
	options := providerserver.ServeOpts{Address: "example.com/tfsmith/lab"}
	err := providerserver.Serve(context.Background(), func() provider.Provider { return &lab{} }, options)
	if err != nil {
		log.Fatal(err)
	}
}

type lab struct{ endpoint types.String }

func (*lab) Metadata(_ context.Context, _ provider.MetadataRequest, reply *provider.MetadataResponse) {
	reply.TypeName = "lab"
}

func (*lab) Schema(_ context.Context, _ provider.SchemaRequest, reply *provider.SchemaResponse) {
	reply.Schema.Attributes = map[string]schema.Attribute{"endpoint": schema.StringAttribute{Optional: true}}
}

func (l *lab) Configure(ctx context.Context, request provider.ConfigureRequest, reply *provider.ConfigureResponse) {
	reply.Diagnostics = request.Config.GetAttribute(ctx, path.Root("endpoint"), &l.endpoint)
	if l.endpoint.IsUnknown() && request.ClientCapabilities.DeferralAllowed {
		reply.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
	}
}

func (l *lab) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return endpoint{l} }}
}

func (*lab) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return number{} }}
}

func (*lab) StateStores(context.Context) []func() statestore.StateStore {
	store := &memory{states: map[string][]byte{}, locks: map[string]string{}}
	return []func() statestore.StateStore{func() statestore.StateStore { return store }}
}
