package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

// ErrNobody means that no process serves the socket.
var ErrNobody = errors.New("peep is not running")

// Client is one connection, for one command at a time.
type Client struct {
	Holder Holder

	ctx  context.Context
	conn net.Conn
	in   *json.Decoder
	stop func() bool
}

// Dial connects to the holder of the tape. When ctx ends, so does the connection.
func Dial(ctx context.Context, home string) (*Client, error) {
	conn, err := withAddress(home, func(a *net.UnixAddr) (*net.UnixConn, error) { return net.DialUnix("unix", nil, a) })
	if errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("%w: run this as the user who runs peep", err)
	} else if err != nil {
		if conn, err = net.DialUnix("unix", nil, diskless(home)); err != nil {
			return nil, ErrNobody
		} else if !trusted(conn, home) {
			conn.Close()
			return nil, ErrNobody
		}
	}
	c := &Client{ctx: ctx, conn: conn, in: json.NewDecoder(conn), stop: context.AfterFunc(ctx, func() { conn.Close() })}
	err = errors.Join(conn.SetReadDeadline(time.Now().Add(5*time.Second)), c.in.Decode(&c.Holder), conn.SetReadDeadline(time.Time{}))
	if err == nil {
		return c, nil
	}
	c.Close()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, fmt.Errorf("the peep in %s does not answer: resume or restart it", home)
	}
	return nil, ErrNobody
}

// Close hangs up, which cancels a command that is under way.
func (c *Client) Close() error {
	c.stop()
	return c.conn.Close()
}

// Call runs a plugin's command, and decodes its value into result, unless that is nil.
func (c *Client) Call(command string, args, result any) error {
	value, err := call(c, command, args, func(json.RawMessage) {})
	if err != nil || value == nil || result == nil {
		return err
	}
	return json.Unmarshal(value, result)
}

// call runs a command. Its interim values, of type T like its result, go to progress.
func call[T any](c *Client, command string, args any, progress func(T)) (T, error) {
	var value, none T
	if err := c.exchange(command, args, &value, func() { progress(value); value = none }); err != nil {
		return none, err
	}
	return value, nil
}

// exchange decodes each reply into value, and calls interim after all but the last.
func (c *Client) exchange(command string, args, value any, interim func()) (err error) {
	req := request{Command: command}
	if req.Args, err = json.Marshal(args); err != nil {
		return err
	}
	line, _ := json.Marshal(req)                           // its arguments are JSON already
	if line = append(line, '\n'); len(line) > maxRequest { // the server would only hang up
		return fmt.Errorf("the request is larger than the %d MiB that peep takes: send less at a time", maxRequest>>20)
	}
	for _, err = c.conn.Write(line); err == nil; {
		r := reply{Value: value}
		switch err = c.in.Decode(&r); {
		case err != nil:
		case r.Error != "":
			return errors.New(r.Error)
		case r.Done:
			return nil
		default:
			interim()
		}
	}
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	return fmt.Errorf("peep (pid %d) went away before it answered: see its log, and try again", c.Holder.PID)
}

// Stream runs a plugin's command for its interim values.
func Stream[T any](c *Client, command string, args any, progress func(T)) error {
	_, err := call(c, command, args, progress)
	return err
}
