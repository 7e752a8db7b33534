package main

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/statestore"
	"github.com/hashicorp/terraform-plugin-framework/statestore/schema"
)

// A store whose states last as long as the process.
type memory struct {
	mutex  sync.Mutex
	states map[string][]byte
	locks  map[string]string
}

func (*memory) Metadata(_ context.Context, _ statestore.MetadataRequest, reply *statestore.MetadataResponse) {
	reply.TypeName = "lab_memory"
}

func (*memory) Schema(_ context.Context, _ statestore.SchemaRequest, reply *statestore.SchemaResponse) {
	reply.Schema.Attributes = map[string]schema.Attribute{"label": schema.StringAttribute{Optional: true}}
}

func (*memory) Initialize(context.Context, statestore.InitializeRequest, *statestore.InitializeResponse) {
}

func (m *memory) GetStates(_ context.Context, _ statestore.GetStatesRequest, reply *statestore.GetStatesResponse) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	reply.StateIDs = slices.Sorted(maps.Keys(m.states))
}

func (m *memory) Read(_ context.Context, request statestore.ReadRequest, reply *statestore.ReadResponse) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	reply.StateBytes = m.states[request.StateID]
}

func (m *memory) Write(_ context.Context, request statestore.WriteRequest, _ *statestore.WriteResponse) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.states[request.StateID] = request.StateBytes
}

func (m *memory) DeleteState(_ context.Context, request statestore.DeleteStateRequest, _ *statestore.DeleteStateResponse) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.states, request.StateID)
}

func (m *memory) Lock(_ context.Context, request statestore.LockRequest, reply *statestore.LockResponse) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, isLocked := m.locks[request.StateID]; isLocked {
		reply.Diagnostics.AddError("Cannot lock", "the state is locked")
		return
	}
	reply.LockID = statestore.NewLockInfo(request).ID
	m.locks[request.StateID] = reply.LockID
}

func (m *memory) Unlock(_ context.Context, request statestore.UnlockRequest, reply *statestore.UnlockResponse) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if held, isLocked := m.locks[request.StateID]; !isLocked || held != request.LockID {
		reply.Diagnostics.AddError("Cannot unlock", "the state has no such lock")
		return
	}
	delete(m.locks, request.StateID)
}
