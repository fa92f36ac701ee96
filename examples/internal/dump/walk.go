package dump

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxDepth is how deep lists may be nested. An array of watch events that hold Lists is three deep.
const maxDepth = 10

var errNotAnObject = errors.New("this is not a Kubernetes object; run kubectl get with -o yaml or -o json")

// walk adds the objects in the next value: an object, a list, an array or a watch event. It holds one object at a time.
// It returns those that have no kind, because the items of a PodList get theirs from the list, which may name it last.
func (o *Objects) walk(decoder *json.Decoder, depth int) (untyped [][]byte, err error) {
	token, err := decoder.Token()
	switch {
	case err != nil:
		return nil, err
	case depth > maxDepth:
		return nil,
			fmt.Errorf("lists are nested deeper than the limit of %d; save the dump with kubectl get -o json", maxDepth)
	case token == json.Delim('['):
		return o.walkItems(decoder, depth)
	case token == json.Delim('{'):
		return o.walkFields(decoder, depth)
	}
	return nil, errNotAnObject
}

func (o *Objects) walkItems(decoder *json.Decoder, depth int) (untyped [][]byte, err error) {
	for number := 1; decoder.More(); number++ {
		more, err := o.walk(decoder, depth+1)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", number, err)
		}
		untyped = append(untyped, more...)
	}
	_, err = decoder.Token()
	return untyped, err
}

// fields is what has been read of one JSON object.
type fields struct {
	metav1.TypeMeta
	// text is the object without its items.
	text         []byte
	untyped      [][]byte
	isWatchEvent bool
	watchType    string
	// typed is the Pod or the Event that the fields go straight into, once its kind is known. They are then not in text.
	typed metav1.Object
}

func (o *Objects) walkFields(decoder *json.Decoder, depth int) (untyped [][]byte, err error) {
	f := fields{text: append(o.texts[depth][:0], '{')}
	defer func() { o.texts[depth] = f.text }()
	for err == nil && decoder.More() {
		err = o.readField(decoder, &f, depth)
	}
	if err == nil {
		_, err = decoder.Token()
	}
	f.text = append(f.text, '}')
	switch itemKind, isList := strings.CutSuffix(f.Kind, "List"); {
	case err != nil:
		return nil, err
	case f.isWatchEvent:
		if f.watchType == "DELETED" && o.last != nil && o.last.GetUID() != "" {
			o.Deleted[o.last.GetUID()] = true
		}
		return f.untyped, nil
	case f.typed != nil:
		return nil, o.addTyped(f.typed, f.text, f.Kind)
	case f.Kind == "":
		return [][]byte{slices.Clone(f.text)}, nil
	case !isList:
		return nil, o.add(f.text, f.TypeMeta)
	case itemKind == "":
		return f.untyped, nil
	default:
		for i, item := range f.untyped {
			if err := o.add(item, metav1.TypeMeta{Kind: itemKind, APIVersion: f.APIVersion}); err != nil {
				return nil, err
			}
			f.untyped[i] = nil
		}
		return nil, nil
	}
}

func (o *Objects) readField(decoder *json.Decoder, f *fields, depth int) error {
	token, err := decoder.Token()
	if err != nil {
		return err
	}
	key, _ := token.(string) // The decoder allows no other token here.
	switch {
	case key == "api_version":
		return errors.New("the keys are in snake_case, as to_dict of Python's " +
			"client writes them; save the objects with ApiClient.sanitize_for_serialization")
	case key == "object" && f.Kind == "":
		f.isWatchEvent = true
		f.untyped, err = o.walk(decoder, depth+1)
		return err
	case key == "items":
		token, err = decoder.Token()
		if token == json.Delim('[') {
			f.untyped, err = o.walkItems(decoder, depth)
		} else if token != nil {
			err = fmt.Errorf("%s: items is not a list", cmp.Or(f.Kind, "List"))
		}
		return err
	}
	if part := f.partFor(key); part != nil {
		if err := decoder.Decode(part); err != nil {
			return fmt.Errorf("%s %s: %w", f.Kind, f.typed.GetName(), err)
		}
		return nil
	}
	if err := decoder.Decode(&o.value); err != nil {
		return err
	}
	value := o.value
	switch key { // A value that is not text leaves the word empty.
	case "kind":
		_ = json.Unmarshal(value, &f.Kind)
	case "apiVersion":
		_ = json.Unmarshal(value, &f.APIVersion)
	case "type":
		_ = json.Unmarshal(value, &f.watchType)
	}
	if len(f.text) > 1 {
		f.text = append(f.text, ',')
	}
	f.text = append(append(strconv.AppendQuote(f.text, key), ':'), value...)
	return nil
}

// partFor returns where to decode that field of a Pod or an Event, or nil. Those kinds are most of a large dump, and
// kubectl names the kind before the larger fields. Decoding them at once spares two of four scans.
func (f *fields) partFor(key string) any {
	switch {
	case f.typed != nil, f.APIVersion != "v1":
	case f.Kind == "Pod":
		f.typed = &corev1.Pod{}
	case f.Kind == "Event":
		f.typed = &corev1.Event{}
	}
	switch object := f.typed.(type) {
	case *corev1.Pod:
		switch key {
		case "metadata":
			return &object.ObjectMeta
		case "spec":
			return &object.Spec
		case "status":
			return &object.Status
		}
	case *corev1.Event:
		switch key {
		case "metadata":
			return &object.ObjectMeta
		case "message":
			return &object.Message
		}
	}
	return nil
}
